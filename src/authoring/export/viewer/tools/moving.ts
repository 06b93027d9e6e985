// Moves, turns and copies the selection: under the pointer, by a handle, or by a key.
import { Box3, MathUtils, Vector2, Vector3, signal } from "libraries";
import type { GraphNode } from "../protocol";
import { hasFacing, hull, indicesOf, restOf } from "../scene/current";
import { UP, fromMap, inches, raised, roundTo, toMap, wrapYaw } from "../scene/units";
import { save } from "../server/saving";
import { changeable } from "../state/selection";
import { levelWith, projector } from "../view/camera";
import type { HeldHandle } from "../view/handles";
import { surfaceAt } from "../view/picking";
import { MAX_PREVIEWED, draft, editsOf, saveDraft, snapped, written, type Draft, type DraftNode } from "./draft";
import { yawInto } from "./placing";

/** Something that follows the pointer until it is finished or cancelled. */
export interface Gesture {
  move(pixel: Vector2): void;
  finish(): void;
  cancel(): void;
  turn?(degrees: number): void;
}

export const gesture = signal<Gesture | null>(null);

/** Degrees. A handle turns by the smaller step, and a key by the larger. */
export const [FINE_TURN, TURN] = [5, 15];

const restsOf = (nodes: GraphNode[]): Vector3[] => indicesOf(nodes.map(({ key }) => key)).map(restOf);
export const centreOf = (nodes: GraphNode[]): Vector3 =>
  new Box3().setFromPoints(restsOf(nodes)).getCenter(new Vector3());
const stands = ({ kind, settle }: GraphNode): boolean => kind === "ground" && settle;

/** Turns the nodes about a pivot, and then shifts them. One node turns on the spot. */
function transformed(nodes: GraphNode[], offset: Vector3, turn: number, pivot = centreOf(nodes)): DraftNode[] {
  return nodes.map((original) => {
    let at = fromMap(original.at);
    if (turn && nodes.length > 1) at = snapped(at.sub(pivot).applyAxisAngle(UP, MathUtils.degToRad(turn)).add(pivot));
    const isStill = at.add(offset).equals(fromMap(original.at));
    const yaw = !hasFacing(original) ? undefined : turn ? wrapYaw(roundTo(original.yaw + turn, 0.01)) : original.yaw;
    return { original, kind: original.kind, at: isStill ? original.at : written(at), yaw };
  });
}

function moved(nodes: GraphNode[], offset: Vector3, turn: number): Draft {
  const isSideways = offset.z === 0 && (offset.lengthSq() > 0 || nodes.length > 1);
  return { action: "move", nodes: transformed(nodes, offset, turn), fit: isSideways ? "floor" : "exact" };
}

export function nudge(offset: Vector3, turn = 0): void {
  const keys = new Set(changeable.value.map(({ key }) => key));
  void save(() =>
    editsOf(
      moved(
        changeable.value.filter(({ key }) => keys.has(key)),
        offset,
        turn,
      ),
    ),
  );
}

export function dragHandle(handle: HeldHandle): Gesture {
  const nodes = changeable.value;
  return {
    move(pixel) {
      const { offset, turn } = handle.drag(pixel);
      const step = snapped(offset).setZ(snapped(new Vector3(offset.z)).x);
      draft.value = moved(nodes, step, roundTo(turn, FINE_TURN));
    },
    finish() {
      handle.release();
      void saveDraft(draft.value);
    },
    cancel() {
      handle.release();
      draft.value = null;
    },
  };
}

/**
 * Carries nodes so that one of them stays under the pointer. `grabbed` is that node and the pixel where it was pressed.
 * Without it, the middlemost node jumps to the pointer.
 */
export function carry(
  action: "move" | "copy",
  nodes: GraphNode[],
  grabbed?: { node: GraphNode; pixel: Vector2 },
): Gesture {
  const [rests, centre] = [restsOf(nodes), centreOf(nodes)];
  const gaps = rests.map((rest) => rest.distanceTo(centre));
  const held = grabbed ? nodes.indexOf(grabbed.node) : gaps.indexOf(gaps.reduce((a, b) => Math.min(a, b)));
  const [anchor, start] = [nodes[held], rests[held]];
  const { x, y } = projector()(raised(start, -inches(3)));
  const slip = grabbed ? new Vector2(x, y).sub(grabbed.pixel) : new Vector2();

  // A node that was grabbed through a wall or a floor keeps its height, or it would jump onto what covers it.
  const isUsable = !(indicesOf([anchor.key])[0] in hull.value.unusable);
  const isCovered =
    grabbed && isUsable && (surfaceAt(new Vector2(x, y))?.at.distanceTo(start) ?? Infinity) > inches(64);
  const followsSurface = !isCovered && (stands(anchor) || (anchor.kind === "climb" && nodes.length === 1));
  let [turn, last] = [0, new Vector2(x, y)];

  function draftAt(pixel: Vector2): Draft | null {
    const surface = followsSurface ? surfaceAt(pixel) : null;
    const target = surface?.at ?? levelWith(start, pixel);
    if (!target) return null;
    if (surface && nodes.length === 1) {
      const [node] = transformed(nodes, new Vector3(), turn);
      const isClimb = anchor.kind === "climb";
      const placed = {
        at: written(isClimb ? target : snapped(target)),
        yaw: (isClimb ? yawInto(surface) : undefined) ?? node.yaw,
      };
      return {
        action,
        nodes: [{ ...node, ...placed, normal: toMap(surface.normal) }],
        fit: "room",
        inside: surface.inside,
      };
    }
    const offset = snapped(target.clone().sub(start));
    // A wall is no place for a group, so only a floor changes its height.
    const isOnFloor = surface && surface.inside === null && surface.normal.z > 0.5;
    offset.z = isOnFloor ? roundTo(offset.z, inches(1)) : 0;
    const fit = nodes.every(stands) && nodes.length <= MAX_PREVIEWED ? "room" : "floor";
    return { action, nodes: transformed(nodes, offset, turn, start), fit };
  }

  return {
    move(pixel) {
      last = pixel;
      draft.value = draftAt(pixel.clone().add(slip)) ?? draft.value;
    },
    turn(degrees) {
      turn += degrees;
      this.move(last);
    },
    finish: () => void saveDraft(draft.value),
    cancel: () => (draft.value = null),
  };
}
