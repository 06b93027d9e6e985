import { Vector3 } from "libraries";
import { UP, inches } from "../scene/units";
import { afterSaving, unsaved } from "../server/saving";
import { ahead, flies, forward, orbit, right, shift } from "../view/camera";
import { commandGroups, type Command } from "./commands";

/** The movement for each physical key, as right, forward and up. */
const KEY_MOVES: Record<string, number[]> = {
  KeyD: [1, 0, 0],
  KeyA: [-1, 0, 0],
  KeyW: [0, 1, 0],
  KeyS: [0, -1, 0],
  KeyE: [0, 0, 1],
  KeyQ: [0, 0, -1],
};

const held = new Set<string>();
let [isFast, isMoving] = [false, false];

function moveCamera(before: number): void {
  const now = performance.now();
  const speed = (flies.value ? inches(600) : 0.6 * orbit.getDistance()) * (isFast ? 3 : 1);
  const [axes, step] = [[right(), flies.value ? forward() : ahead(), UP], new Vector3()];
  for (const key of held) KEY_MOVES[key].forEach((amount, axis) => step.addScaledVector(axes[axis], amount));
  shift(step.multiplyScalar((speed * Math.min(now - before, 100)) / 1000));
  isMoving = held.size > 0;
  if (isMoving) requestAnimationFrame(() => moveCamera(now));
}

/** Whether the focused control uses this key itself. */
function isForControl({ target, key }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement && ["text", "search", "number"].includes(target.type)) return true;
  if (target instanceof HTMLButtonElement || (target as HTMLElement).tagName === "SUMMARY") return key === "Enter";
  const hasOptions =
    target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type !== "checkbox");
  return hasOptions && /^(Arrow|Page|Home|Enter)/.test(key);
}

function nameOf({ key, code, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  // In a layout without Latin letters, a letter's key is known by its place.
  const own = key.length > 1 ? key : key > "~" ? code.replace(/^(Key|Digit)/, "") : key.toUpperCase();
  return ctrlKey || metaKey ? `Ctrl+${shiftKey ? "Shift+" : ""}${own}` : own;
}

export function run(command: Command, variant = 0, isShifted = false): void {
  const attempt = () => (command.isReady?.() ?? true) && command.run(variant, isShifted);
  if (command.isReady) afterSaving(attempt);
  else attempt();
}

function onKeyDown(event: KeyboardEvent): void {
  isFast = event.shiftKey;
  if (isForControl(event)) {
    if (event.key === "Escape") (event.target as HTMLElement).blur();
    return;
  }
  // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
  const isSymbol = event.altKey && /^[[\]]$/.test(event.key);
  if (event.altKey && !isSymbol) return;
  const name = isSymbol ? event.key : nameOf(event);
  if (event.code in KEY_MOVES && !name.startsWith("Ctrl+")) {
    event.preventDefault();
    held.add(event.code);
    if (!isMoving) moveCamera(performance.now());
    return;
  }
  const command = commandGroups()
    .flatMap(([, commands]) => commands)
    .find(({ keys }) => keys.includes(name));
  if (!command || (!unsaved.value && command.isReady?.() === false)) return;
  event.preventDefault();
  if (!event.repeat || (command.repeats && !unsaved.value)) run(command, command.keys.indexOf(name), event.shiftKey);
}

export function bindKeyboard(): void {
  onkeydown = onKeyDown;
  onkeyup = (event) => {
    isFast = event.shiftKey;
    held.delete(event.code);
  };
  onblur = () => held.clear();
  // A button that kept the keyboard after a click would take Enter from the editor.
  onclick = ({ target, detail }) => detail > 0 && (target as Element).closest<HTMLElement>("button, summary")?.blur();
}
