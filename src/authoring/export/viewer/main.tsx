import { Vector3, effect, render } from "libraries";
import { Overlay, Side } from "./panels/app";
import { Note } from "./panels/messages";
import { hasOwnNodes, hull, loaded, scene } from "./scene/current";
import { unpackScene } from "./scene/unpack";
import { connection, followServer, isEditable } from "./server/connection";
import { embedded, isOffline } from "./server/offline";
import { unsaved } from "./server/saving";
import { reasonOf } from "./state/messages";
import { tool } from "./state/selection";
import { bindKeyboard } from "./tools/keyboard";
import { bindPointer } from "./tools/pointer";
import { camera, lookAt, orbit, projector } from "./view/camera";
import { startDrawing } from "./view/drawing";
import { overlay } from "./view/marks";

const byId = (id: string) => document.getElementById(id) as HTMLElement;

const until = (condition: () => unknown) =>
  new Promise<void>((resolve) => effect(() => void (condition() && resolve())));

async function main(): Promise<void> {
  render(<Side />, byId("side"));
  render(<Overlay />, byId("overlay"));
  if (isOffline) {
    loaded.value = await unpackScene(embedded("scene"));
  } else {
    void followServer();
    await until(() => loaded.value && connection.value !== "none");
  }
  const drawing = startDrawing();
  bindPointer(drawing.redraw);
  bindKeyboard();
  effect(() => void (document.title = `${scene.value.title} · nodegraph`));
  if (isEditable.value && !hasOwnNodes.value) tool.value = "add";

  // For the browser's console, and for tests.
  const project = (at: number[]) => projector()(new Vector3(...at)).toArray();
  Object.assign(window, { view: { ...drawing, scene, hull, overlay, unsaved, camera, orbit, lookAt, project } });
}

main().catch((error) => {
  render(
    <div id="messages">
      <Note id="errors" tone="bad" text={`The viewer failed. ${reasonOf(error)}`} />
    </div>,
    byId("overlay"),
  );
  throw error;
});
