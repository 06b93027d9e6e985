// Every command, with its keys. The buttons and the help panel are made from this table.
import { Vector3, signal } from "libraries";
import type { Key } from "../protocol";
import { graphBounds, hasFacing, hull, hullName, indicesOf, levelBounds, restOf, scene } from "../scene/current";
import { UP, heading, inches, inchesOrMetres, roundTo, wrapYaw, yawOf, counted } from "../scene/units";
import { isEditable, isLive, status } from "../server/connection";
import { post } from "../server/requests";
import { redo, save, undo } from "../server/saving";
import {
  automaticSlice,
  chosenSlice,
  flip,
  graphSlice,
  showsHelp,
  showsRoofs,
  showsSidebar,
  showsXray,
} from "../state/display";
import { message, reasonOf, say, sentence } from "../state/messages";
import {
  changeable,
  corners,
  ends,
  identityOf,
  select,
  selected,
  selection,
  subject,
  tool,
  type Tool,
} from "../state/selection";
import { flies, focus, right, showAll } from "../view/camera";
import { picksEnds } from "./clicking";
import { grid, gridSteps } from "./draft";
import { goToFinding } from "./findings";
import { override, overridesBetween } from "./linking";
import { TURN, carry, gesture, nudge } from "./moving";
import { NEW_NODES, newHeight, newNode, newYaw } from "./placing";
import { endGesture, hovered } from "./pointer";

export interface Command {
  title: string;
  /** As `KeyboardEvent.key` names them, with letters in upper case. "Ctrl" is also the Command key. */
  keys: string[];
  /** Whether this page has the command at all. */
  exists?: { value: boolean };
  isReady?(): boolean;
  /** `variant` is the index of the key that was pressed. */
  run(variant: number, isShifted: boolean): void;
  /** Holding the key down repeats it. */
  repeats?: boolean;
}

/** The field that should take the keyboard once its panel is drawn. */
export const wantedField = signal<string | null>(null);
let copied: Key[] = [];

const hasChangeable = () => changeable.value.length > 0;
const isPair = () => selected.value.length === 2 && !picksEnds();
const cycle = (index: number, count: number) => (index + 1) % count;

function useTool(next: Tool): void {
  endGesture("cancel");
  if (next === "link" && selected.value.length > 2) select([]);
  subject.value = null;
  tool.value = next;
}

const toolCommand = (name: Tool, title: string, key: string, exists?: Command["exists"]): Command => ({
  title,
  keys: [key],
  exists,
  run: () => useTool(name),
});
const edit = (
  title: string,
  keys: string[],
  isReady: Command["isReady"],
  run: Command["run"],
  repeats = false,
): Command => ({ title, keys, isReady, run, repeats, exists: isEditable });

function startCarrying(action: "move" | "copy", keys: Key[]): void {
  useTool("select");
  gesture.value = carry(
    action,
    indicesOf(keys).map((node) => scene.value.nodes[node]),
  );
  if (hovered.value) gesture.value.move(hovered.value);
}

function editField(name: string): void {
  useTool("select");
  wantedField.value = name;
}

const nudgeStep = (isFine: boolean) =>
  isFine ? inchesOrMetres(1, 0.01) : Math.max(gridSteps()[grid.value], inchesOrMetres(8, 0.25));

export function closePanel(): void {
  if (picksEnds()) ends.value = [];
  else select([]);
  corners.value = [];
  useTool("select");
}

function back(): void {
  if (gesture.value) endGesture("cancel");
  else if (showsHelp.value) flip(showsHelp);
  else if (picksEnds() && ends.value.length) ends.value = [];
  else if (tool.value === "area" && corners.value.length) corners.value = [];
  else if (tool.value === "link" && selected.value.length) select([]);
  else if (tool.value !== "select") useTool("select");
  else if (subject.value || selected.value.length) select([]);
  else message.value = null;
}

export const TOOLS = {
  select: toolCommand("select", "Select", "V"),
  add: toolCommand("add", "Add", "N", isEditable),
  link: toolCommand("link", "Link", "L", isLive),
  area: toolCommand("area", "Area", "B", isEditable),
  route: toolCommand("route", "Route", "R"),
  sight: toolCommand("sight", "Sight", "I"),
} satisfies Record<Tool, Command>;

export const NODES = {
  kind: edit(
    "Add a ground, air, swim, climb, hint or air hint node",
    ["1", "2", "3", "4", "5", "6"],
    undefined,
    (kind) => {
      newNode.value = NEW_NODES[kind];
      useTool("add");
    },
  ),
  all: edit("Select all under the slice", ["Ctrl+A"], undefined, () => {
    useTool("select");
    select(scene.value.nodes.filter((_, node) => restOf(node).z <= graphSlice.value).map(({ key }) => key));
  }),
  move: edit("Move", ["G"], hasChangeable, () =>
    startCarrying(
      "move",
      changeable.value.map(({ key }) => key),
    ),
  ),
  nudge: edit(
    "Nudge; less with Shift",
    ["ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown"],
    () => hasChangeable() && !gesture.value,
    (quarters, isFine) =>
      nudge(
        heading(roundTo(yawOf(right()), 90) + 90 * quarters)
          .round()
          .multiplyScalar(nudgeStep(isFine)),
      ),
    true,
  ),
  raise: edit(
    "Raise, lower",
    ["PageUp", "PageDown"],
    () => tool.value === "add" || (hasChangeable() && !gesture.value),
    (down, isFine) => {
      if (tool.value === "add") newHeight.value = Math.max(0, newHeight.value + (down ? -16 : 16));
      else nudge(UP.clone().multiplyScalar((down ? -1 : 1) * nudgeStep(isFine)));
    },
    true,
  ),
  turn: edit(
    "Turn left, right",
    ["[", "]"],
    () =>
      tool.value === "add" || Boolean(gesture.value) || changeable.value.length > 1 || changeable.value.some(hasFacing),
    (isRight) => {
      const degrees = isRight ? -TURN : TURN;
      if (gesture.value) gesture.value.turn?.(degrees);
      else if (tool.value === "add") newYaw.value = wrapYaw(newYaw.value + degrees);
      else nudge(new Vector3(), degrees);
    },
    true,
  ),
  rename: edit("Rename", ["F2"], hasChangeable, () => editField("Name")),
  hint: edit(
    "Edit a hint's fields",
    ["T"],
    () => hasChangeable() && changeable.value.every(({ hint }) => hint),
    () => editField("Kind"),
  ),
  duplicate: edit(
    "Duplicate",
    ["Ctrl+D"],
    () => selected.value.length > 0,
    () => startCarrying("copy", selection.value),
  ),
  copy: edit(
    "Copy",
    ["Ctrl+C"],
    () => selected.value.length > 0 && !String(getSelection()),
    () => {
      copied = selection.value;
      say("good", `Copied ${counted(selected.value.length, "node")}.`);
    },
  ),
  paste: edit(
    "Paste",
    ["Ctrl+V"],
    () => indicesOf(copied).length > 0,
    () => startCarrying("copy", copied),
  ),
  merge: edit(
    "Merge into the first",
    ["M"],
    () => selected.value.length > 1 && hasChangeable(),
    () => {
      const into = scene.value.nodes[selected.value[0]].key;
      void save(changeable.value.flatMap(({ key }) => (key === into ? [] : { op: "merge", node: key, into })));
    },
  ),
  delete: edit(
    "Delete",
    ["Delete", "Backspace"],
    () => (tool.value === "area" ? corners.value.length > 0 : hasChangeable() && !picksEnds()),
    () => {
      endGesture("cancel");
      if (tool.value === "area") corners.value = corners.value.slice(0, -1);
      else void save(changeable.value.map(({ key }) => ({ op: "delete", node: key })));
    },
  ),
} satisfies Record<string, Command>;

export const LINKS = {
  force: edit("Force", ["J"], isPair, () => override("force")),
  forbid: edit("Forbid", ["K"], isPair, () => override("forbid")),
  switch: edit("Switch", ["O"], isPair, () => override("switch")),
  unlink: edit(
    "Remove overrides",
    ["U"],
    () => isPair() && overridesBetween(selected.value).length > 0,
    () => override("unlink"),
  ),
  swap: edit(
    "Swap ends",
    ["Y"],
    () => (picksEnds() ? ends.value.length === 2 : isPair()),
    () => {
      if (picksEnds()) ends.value = ends.value.toReversed();
      else select(selection.value.toReversed());
    },
  ),
} satisfies Record<string, Command>;

export const GENERAL = {
  undo: edit("Undo", ["Ctrl+Z"], undefined, () => (gesture.value ? endGesture("cancel") : void undo()), true),
  redo: edit(
    "Redo",
    ["Ctrl+Shift+Z", "Ctrl+Y"],
    () => !gesture.value,
    () => void redo(),
    true,
  ),
  confirm: edit("Apply a fix, save an area, or expect a route", ["Enter"], undefined, () => {
    if (gesture.value) endGesture("finish");
    else document.querySelector<HTMLElement>("#details .primary")?.click();
  }),
  back: { title: "Cancel, or close", keys: ["Escape"], run: back },
  finding: {
    title: "Next finding",
    keys: ["P"],
    isReady: () => scene.value.findings.length > 0,
    run() {
      const [{ findings }, now] = [scene.value, subject.value];
      const shown = findings.findIndex((finding) => now?.type === "finding" && identityOf(finding) === now.identity);
      goToFinding(findings[cycle(shown, findings.length)]);
    },
  },
  search: {
    title: "Find by name",
    keys: ["/"],
    run() {
      showsSidebar.value = true;
      wantedField.value = "Search";
    },
  },
  snap: edit("Next snap size", ["Z"], undefined, () => {
    grid.value = cycle(grid.value, gridSteps().length);
    say("good", `Snapping to ${gridSteps()[grid.value]}.`);
  }),
  help: { title: "Help", keys: ["?", "F1"], run: () => flip(showsHelp) },
} satisfies Record<string, Command>;

export const VIEW = {
  focus: { title: "Show the selection", keys: ["F"], run: () => focus(...selected.value.map(restOf)) },
  home: { title: "Show all", keys: ["Home"], run: showAll },
  fly: { title: "Fly or orbit", keys: ["C"], run: () => flip(flies) },
  slice: {
    title: "Lower, raise the slice",
    keys: ["-", "=", "+"],
    repeats: true,
    run(up) {
      const { min, max } = levelBounds.value.clone().union(graphBounds.value);
      const next = (chosenSlice.value ?? automaticSlice.value) + inches(up ? 32 : -32);
      chosenSlice.value = Math.max(min.z, Math.min(next, max.z + inches(60)));
    },
  },
  roofs: { title: "Roofs", keys: ["8"], run: () => flip(showsRoofs) },
  xray: { title: "X-ray", keys: ["X"], run: () => flip(showsXray) },
  coverage: edit("Measure coverage", ["9"], undefined, () => {
    post("coverage", { on: status.value?.editing?.coverage === "off" }).catch((error) =>
      say("bad", sentence(reasonOf(error))),
    );
  }),
  hull: {
    title: "Next hull",
    keys: ["H"],
    run() {
      const { hulls } = scene.value;
      hullName.value = hulls[cycle(hulls.indexOf(hull.value), hulls.length)].name;
    },
  },
  sidebar: { title: "Sidebar", keys: ["0"], run: () => flip(showsSidebar) },
} satisfies Record<string, Command>;

/** The commands that this page has, under their headings. */
export const commandGroups = (): [string, Command[]][] =>
  Object.entries<Record<string, Command>>({
    Tools: TOOLS,
    Nodes: NODES,
    "Two nodes": LINKS,
    General: GENERAL,
    View: VIEW,
  }).map(([heading, group]) => [heading, Object.values(group).filter(({ exists }) => exists?.value ?? true)]);
