// The Add tool: which node a click on the level would make.
import { signal } from "libraries";
import type { NodeKind } from "../protocol";
import { inches, raised, roundTo, toMap, wrapYaw, yawOf } from "../scene/units";
import type { Surface } from "../state/selection";
import { snapped, written, type Draft } from "./draft";

export const NEW_NODES: { name: string; kind: NodeKind; isHint?: boolean }[] = [
  { name: "Ground", kind: "ground" },
  { name: "Air", kind: "air" },
  { name: "Swim", kind: "swim" },
  { name: "Climb", kind: "climb" },
  { name: "Hint", kind: "ground", isHint: true },
  { name: "Air hint", kind: "air", isHint: true },
];

export const newNode = signal(NEW_NODES[0]);
export const newHintKind = signal("cover");
export const newYaw = signal(0);
/** Inches from the clicked surface to a new air or swim node. */
export const newHeight = signal(48);

export const isAloft = (kind: NodeKind): boolean => kind === "air" || kind === "swim";

/** The yaw that points into a wall, or undefined for a floor. */
export const yawInto = ({ normal }: Surface): number | undefined =>
  Math.abs(normal.z) < 0.7 ? wrapYaw(roundTo(yawOf(normal) + 180, 1)) : undefined;

export function newNodeOn(surface: Surface, { kind, isHint } = newNode.value): Draft {
  // Snapping would take a climb node off its wall.
  const onSurface = kind === "climb" ? surface.at : snapped(surface.at);
  const at = raised(onSurface, isAloft(kind) && surface.normal.z > 0 ? inches(newHeight.value) : 0);
  const yaw = kind === "climb" ? (yawInto(surface) ?? newYaw.value) : isHint ? newYaw.value : undefined;
  const node = {
    kind,
    yaw,
    at: written(at),
    normal: toMap(surface.normal),
    hint: isHint ? { kind: newHintKind.value } : undefined,
  };
  return { action: "add", nodes: [node], fit: "room", inside: surface.inside };
}
