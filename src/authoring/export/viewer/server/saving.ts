// Sends edits to the server one at a time, and says what came of each.
import { signal } from "libraries";
import type { Edit, Outcome } from "../protocol";
import { counted } from "../scene/units";
import { notice, reasonOf, say, sentence } from "../state/messages";
import { identityOf, select } from "../state/selection";
import { catchUp } from "./connection";
import { Unanswered, post } from "./requests";

/** How many steps are waiting or being saved. */
export const unsaved = signal(0);
let queue = Promise.resolve(true);

function report({ label, files, broke, mended, notice: once }: Outcome, verb: string): void {
  if (once) notice.value = sentence(once);
  if (!files.length) return say("good", "Nothing changed.");
  const text = `${verb}: ${label}.${mended ? ` That ends ${counted(mended, "finding")}.` : ""}`;
  if (!broke.length) return say("good", text);
  const has = (...codes: string[]) => broke.some(({ code }) => codes.includes(code));
  const harms = [
    ...(has("expectation-failed") ? ["broke an expectation"] : []),
    ...(has("island", "trap", "unreachable") ? ["cut off part of the level"] : []),
  ];
  say(
    "warning",
    `${text} It ${harms.join(" and ") || `caused ${counted(broke.length, "finding")}`}.`,
    broke.map(identityOf),
  );
}

function enqueue(verb: string, step: () => Promise<Outcome | null>, selects: boolean): Promise<boolean> {
  unsaved.value++;
  const run = async () => {
    try {
      const outcome = await step();
      if (!outcome) return false;
      // The step is saved even if its scene does not come. The connection then fetches that again.
      await catchUp(outcome.generation).catch(() => {});
      if (selects && outcome.selected.length) select(outcome.selected);
      report(outcome, verb);
      return true;
    } catch (error) {
      say("bad", `${error instanceof Unanswered ? "The edit may not be saved" : "Not saved"}: ${reasonOf(error)}.`);
      return false;
    } finally {
      unsaved.value--;
    }
  };
  return (queue = queue.then(run));
}

/**
 * Saves one step of undo, and returns whether it did. `edits` may be a function, which runs once the earlier steps are
 * in the scene. So two quick nudges add up.
 */
export function save(
  edits: Edit[] | (() => Promise<Edit[]>),
  { label, selects = false }: { label?: string; selects?: boolean } = {},
): Promise<boolean> {
  const step = async () => {
    const list = Array.isArray(edits) ? edits : await edits();
    return list.length ? post("edit", { edits: list, label }) : null;
  };
  return enqueue("Saved", step, selects);
}

export const undo = (): Promise<boolean> => enqueue("Undone", () => post("undo", undefined), true);
export const redo = (): Promise<boolean> => enqueue("Redone", () => post("redo", undefined), true);

/** Runs an action once every earlier step is saved, so that it acts on the selection that those leave. */
export function afterSaving(action: () => void): void {
  if (unsaved.value) void queue.then(action);
  else action();
}
