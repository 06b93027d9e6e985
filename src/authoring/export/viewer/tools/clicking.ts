// What each tool does with a node or a point that the user picks.
import type { Vector2, Vector3 } from "libraries";
import type { Key } from "../protocol";
import { level, restOf, scene } from "../scene/current";
import { toggled } from "../state/display";
import { corners, ends, inspect, select, selected, selection, tool } from "../state/selection";
import { focus } from "../view/camera";
import { nodeAt, surfaceAt } from "../view/picking";
import { draft, saveDraft, snapped } from "./draft";
import { newNodeOn } from "./placing";

export const picksEnds = (): boolean => tool.value === "route" || tool.value === "sight";
export const picksNodes = (): boolean => tool.value !== "add" && tool.value !== "area";

function pickEnd(end: Key | Vector3): void {
  ends.value = ends.value.length === 1 ? [ends.value[0], end] : [end];
}

export function pickNode(node: number, extendsSelection = false): void {
  const { key } = scene.value.nodes[node];
  if (picksEnds()) return pickEnd(key);
  if (!picksNodes()) tool.value = "select";
  const addsToIt = tool.value === "link" ? selected.value.length === 1 : extendsSelection;
  select(addsToIt ? toggled(selection.value, key) : [key]);
}

export function goToNode(node: number): void {
  tool.value = "select";
  pickNode(node);
  focus(restOf(node));
}

export function click(pixel: Vector2, extendsSelection: boolean): void {
  const node = picksNodes() ? nodeAt(pixel) : null;
  if (node !== null) return pickNode(node, extendsSelection);
  const surface = surfaceAt(pixel);
  if (tool.value === "select" && !extendsSelection) {
    if (surface) inspect({ type: "surface", surface, levelId: level.value.id });
    else select([]);
  }
  if (!surface) return;
  if (picksEnds()) pickEnd(surface.at);
  if (tool.value === "area") corners.value = [...corners.value, snapped(surface.at)];
  if (tool.value === "add") void saveDraft((draft.value = newNodeOn(surface)));
}
