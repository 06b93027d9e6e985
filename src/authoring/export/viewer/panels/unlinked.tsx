// Why two nodes are linked or not, in words and in the view.
import type { Vector3 } from "libraries";
import type { Owner, Verdict } from "../protocol";
import { hull, indicesOf, linksWhere, moveColour, moveIndex, restOf } from "../scene/current";
import { fromMap } from "../scene/units";
import { ARROW, DASHES, GOLD, MARK_COLOURS, RED, type Marks } from "../view/marks";

/** One move from one node to another. Nodes are indices. */
export interface Attempt {
  move: string;
  from: number;
  to: number;
  verdict: Verdict["verdict"];
  message: string;
  stop: Vector3 | null;
  owner: Owner | null;
  /** The path that replaces a pruned link. */
  path: number[];
}

export function attemptsOf(verdicts: Verdict[]): Attempt[] {
  return verdicts.map(({ at, servedBy, ...rest }) => {
    const [from, to] = indicesOf([rest.from, rest.to]);
    return { ...rest, from, to, stop: at && fromMap(at), path: indicesOf(servedBy) };
  });
}

/** The cheapest path of two links, which is what replaces most pruned links. */
function pathOfTwo(from: number, to: number): number[] {
  const lasts = new Map(linksWhere((_, end) => end === to).map((link) => [link.from, link.cost]));
  const total = (link: { to: number; cost: number }) => link.cost + (lasts.get(link.to) ?? Infinity);
  const [best] = linksWhere((start, end) => start === from && lasts.has(end)).sort((a, b) => total(a) - total(b));
  return best ? [from, best.to, to] : [];
}

/** The offline page has no server to ask, so its scene holds each node's nearest misses. */
export function storedAttempts(from: number): Attempt[] {
  return (hull.value.misses?.[from] ?? []).map(([to, move, message, at, owner]) => {
    const verdict = message.startsWith("pruned") ? "pruned" : "refused";
    return {
      move,
      from,
      to,
      verdict,
      message,
      owner,
      stop: at && fromMap(at),
      path: verdict === "pruned" ? pathOfTwo(from, to) : [],
    };
  });
}

export const isStopped = ({ verdict }: Attempt): boolean => !["linked", "pruned", "needless"].includes(verdict);

export const colourOf = (attempt: Attempt): string =>
  attempt.verdict === "linked" ? moveColour(attempt.move) : MARK_COLOURS[isStopped(attempt) ? RED : GOLD];

export const reasonFor = ({ message }: Attempt): string => message.replace(/^refused: /, "");

/** Shows the link, or the path that replaces it, or the hull where it stops and the solid that stops it. */
export function markAttempt(marks: Marks, attempt: Attempt): Marks {
  const { move, from, to, verdict, stop, owner, path } = attempt;
  if (verdict === "linked") return marks.line([from, to].map(restOf), moveIndex(move), ARROW);
  if (!isStopped(attempt)) return marks.line(path.map(restOf), GOLD);
  if (stop) marks.hull(stop, hull.value, RED);
  return marks.line([restOf(from), stop ?? restOf(to)], RED, DASHES).blame(owner);
}
