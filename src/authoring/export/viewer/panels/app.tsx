import { computed } from "libraries";
import { hasOwnNodes, loaded, scene } from "../scene/current";
import { connection, isEditable, status } from "../server/connection";
import { showsHelp, showsSidebar } from "../state/display";
import { tool } from "../state/selection";
import { GENERAL, TOOLS, VIEW, type Command } from "../tools/commands";
import { draft } from "../tools/draft";
import { run } from "../tools/keyboard";
import { gesture } from "../tools/moving";
import { selectionBox } from "../tools/pointer";
import { flies } from "../view/camera";
import { Marks } from "../view/marks";
import { showKey } from "./controls";
import { Details } from "./details";
import { Help } from "./help";
import { useMarks } from "./hooks";
import { Messages } from "./messages";
import { DraftPreview } from "./preview";
import { Sidebar } from "./sidebar";

/** `detail` is null if there is nothing for the command to do. */
function Button({
  command,
  label,
  isOn,
  detail,
}: {
  command: Command;
  label?: string;
  isOn?: boolean;
  detail?: string | null;
}) {
  const title = `${command.title}${detail ? `: ${detail}` : ""} (${showKey(command.keys[0])})`;
  if (command.exists?.value === false) return null;
  return (
    <button
      type="button"
      title={title}
      aria-label={label && label.length < 2 ? command.title : undefined}
      aria-pressed={isOn}
      disabled={detail === null}
      onClick={() => run(command)}
    >
      {label ?? command.title}
    </button>
  );
}

function Toolbar() {
  const editing = status.value?.editing;
  return (
    <nav>
      {!showsSidebar.value && (
        <div class="segments">
          <Button command={VIEW.sidebar} label="☰" />
        </div>
      )}
      <div id="tools" class="segments">
        {Object.entries(TOOLS).map(([name, command]) => (
          <Button command={command} isOn={tool.value === name} />
        ))}
      </div>
      {editing && (
        <div class="segments">
          <Button command={GENERAL.undo} detail={editing.undo} />
          <Button command={GENERAL.redo} detail={editing.redo} />
        </div>
      )}
      <div class="segments">
        <Button command={VIEW.fly} label="Fly" isOn={flies.value} />
        <Button command={VIEW.home} />
        <Button command={GENERAL.help} isOn={showsHelp.value} />
      </div>
    </nav>
  );
}

function Footer() {
  if (draft.value)
    return (
      <footer>
        <DraftPreview draft={draft.value} />
      </footer>
    );
  const idle = !isEditable.value
    ? "Drag to turn · right-drag to pan · scroll to zoom · R tries a route · ? for keys"
    : hasOwnNodes.value
      ? "N adds nodes · drag a node to move it · Shift-drag selects · ? for keys"
      : "This map has no nodes yet. Click a floor to add the first.";
  return (
    <footer>
      <p>{gesture.value && !selectionBox.value ? "Move the pointer, and click to place. Esc cancels." : idle}</p>
    </footer>
  );
}

function SelectionBox() {
  if (!selectionBox.value) return null;
  const { min, max } = selectionBox.value;
  return (
    <div id="box" style={`left: ${min.x}px; top: ${min.y}px; width: ${max.x - min.x}px; height: ${max.y - min.y}px`} />
  );
}

/** The route that the command line asked for. */
function GivenRoute() {
  useMarks(new Marks().route(scene.value.route));
  return null;
}

const hasScene = computed(() => loaded.value !== null);

export const Side = () => hasScene.value && showsSidebar.value && <Sidebar />;

export function Overlay() {
  if (!hasScene.value) {
    const isWaiting = !status.value?.errors.length && ["none", "open"].includes(connection.value);
    return (
      <>
        <Messages />
        {isWaiting && (
          <footer>
            <p>Loading…</p>
          </footer>
        )}
      </>
    );
  }
  return (
    <>
      <SelectionBox />
      <Toolbar />
      <GivenRoute />
      <Details />
      <Messages />
      <Footer />
      {showsHelp.value && <Help />}
    </>
  );
}
