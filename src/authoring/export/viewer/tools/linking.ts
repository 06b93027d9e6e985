// Forces, forbids or switches the link between the two selected nodes.
import { signal } from "libraries";
import type { Edit, Override } from "../protocol";
import { hull, scene } from "../scene/current";
import { save } from "../server/saving";
import { selected } from "../state/selection";

export const linkMove = signal("walk");
export const linkIsOneWay = signal(false);
export const linkIsForOneHull = signal(false);
export const switchName = signal("");

export const overridesBetween = ([a, b]: number[]): Override[] =>
  scene.value.overrides.filter(({ from, to }) => (from === a && to === b) || (from === b && to === a));

export function override(op: Override["kind"] | "unlink"): void {
  const [from, to] = selected.value.map((node) => scene.value.nodes[node].key);
  const [hulls, oneWay] = [linkIsForOneHull.value ? [hull.value.name] : undefined, linkIsOneWay.value];
  const edits: Record<typeof op, Edit> = {
    force: { op: "force", from, to, hulls, oneWay, by: linkMove.value },
    forbid: { op: "forbid", from, to, hulls, oneWay },
    switch: { op: "switch", from, to, hulls, name: switchName.value || undefined },
    unlink: { op: "unlink", from, to },
  };
  void save([edits[op]]);
}
