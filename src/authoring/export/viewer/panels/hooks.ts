import { useLayoutEffect, useRef, useState } from "libraries";
import { scene } from "../scene/current";
import { connection } from "../server/connection";
import { reasonOf } from "../state/messages";
import { wantedField } from "../tools/commands";
import { panelMarks, type Marks } from "../view/marks";

/** Draws marks in the view for as long as the component is on the page. */
export function useMarks(marks: Marks): void {
  useLayoutEffect(() => {
    panelMarks.value = [...panelMarks.peek(), marks];
    return () => (panelMarks.value = panelMarks.peek().filter((each) => each !== marks));
  }, [marks]);
}

export interface Asked<Answer> {
  answer?: Answer;
  error?: string;
}

/**
 * Asks a question, and asks again when the question or the scene changes. So a panel never shows an old fact, unless
 * `keepsLast` lets it until the next answer comes. One request is in flight at a time, and the latest question wins.
 */
export function useAnswer<Question, Answer>(
  question: Question | null,
  ask: (question: Question) => Promise<Answer>,
  keepsLast = false,
): Asked<Answer> {
  const id = JSON.stringify([question, scene.value.generation, connection.value]);
  const [last, setLast] = useState<Asked<Answer> & { id?: string }>({});
  const queue = useRef({ isBusy: false, next: null as (() => Promise<void>) | null }).current;
  useLayoutEffect(() => {
    queue.next =
      question === null
        ? null
        : () =>
            ask(question).then(
              (answer) => setLast({ id, answer }),
              (error) => setLast({ id, error: reasonOf(error) }),
            );
    const drain = async () => {
      queue.isBusy = true;
      while (queue.next) {
        const step = queue.next;
        queue.next = null;
        await step();
      }
      queue.isBusy = false;
    };
    if (!queue.isBusy) void drain();
    return () => (queue.next = null);
  }, [id]);
  return question !== null && (keepsLast || last.id === id) ? last : {};
}

/** A reference for an input, which takes the keyboard when a command asks for it by name. */
export function useField(name: string): { current: HTMLInputElement | null } {
  const [input, isWanted] = [useRef<HTMLInputElement | null>(null), wantedField.value === name];
  useLayoutEffect(() => {
    if (!isWanted) return;
    input.current?.focus();
    input.current?.select();
    wantedField.value = null;
  }, [isWanted]);
  return input;
}
