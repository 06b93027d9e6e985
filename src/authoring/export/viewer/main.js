/** @import { Scene } from "./scene.js" */
import { bindKeys, bindPointer } from "./controls.js";
import { byId } from "./dom.js";
import { Inspector } from "./inspect.js";
import { Probes, followServer, showErrors } from "./live.js";
import { Marks } from "./marks.js";
import { unpackScene } from "./scene.js";
import { Sidebar } from "./sidebar.js";
import { View } from "./view.js";

/** Wires the page to its first scene. @type {(first: Scene) => (next: Scene) => void} */
function start(first) {
  const view = new View(first);
  const [inspector, probes] = [new Inspector(view), new Probes(view)];
  const refresh = () => (probes.tool() === "inspect" ? inspector.refresh() : probes.refresh());
  const sidebar = new Sidebar(view, inspector, refresh);
  const reset = () => {
    probes.picks = [];
    inspector.clear();
    probes.refresh();
  };

  bindKeys(view, reset);
  bindPointer(view, (x, y) => {
    if (probes.tool() !== "inspect") return probes.click(x, y);
    const node = view.nodeAt(x, y);
    const surface = node === null ? view.surfaceAt(x, y) : null;
    if (node !== null) inspector.node(node);
    else if (surface) inspector.surface(surface.at, surface.solid);
    else inspector.clear();
  });
  byId("tools").onchange = () => {
    byId("traveller").hidden = probes.tool() !== "route";
    reset();
  };
  byId("traveller").onchange = refresh;
  byId("cameras").onchange = (event) => {
    view.camera.flies = /** @type {HTMLInputElement} */ (event.target).value === "fly";
    view.redraw();
  };
  byId("home").onclick = () => {
    view.camera.glideTo(...view.overview());
    view.redraw();
  };
  view.setMarks(new Marks().route(first, first.route));
  // For the browser's console, and for tests.
  Object.assign(window, { view });

  return (next) => {
    view.show(next);
    sidebar.fill();
    refresh();
  };
}

async function main() {
  const embedded = (byId("scene").textContent ?? "").trim();
  if (!embedded.startsWith("<")) {
    const text = atob(embedded);
    const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
    start(await unpackScene(new Blob([bytes])));
    return;
  }
  byId("tools").hidden = false;
  /** @type {((next: Scene) => void) | undefined} */
  let update;
  await followServer((scene) => {
    if (update) update(scene);
    else update = start(scene);
  });
}

main().catch((error) => {
  showErrors("The viewer failed", [String(error)]);
  throw error;
});
