// Nodes that are being placed or moved, and are not saved yet.
import { signal, type Vector3 } from "libraries";
import type { Edit, GraphNode, NodeFields, NodeKind, Owner, Preview, Vec3 } from "../protocol";
import { describeOwner, hull } from "../scene/current";
import { fromMap, inches, inchesOrMetres, roundTo, toMap } from "../scene/units";
import { post } from "../server/requests";
import { save } from "../server/saving";

export interface DraftNode {
  /** The node that it moves or copies. */
  original?: GraphNode;
  kind: NodeKind;
  at: Vec3;
  yaw?: number;
  hint?: NodeFields["hint"];
  normal?: Vec3;
}

export interface Draft {
  action: "add" | "move" | "copy";
  nodes: DraftNode[];
  /**
   * "room" puts each node at the nearest place where the hull has room. "floor" keeps each where it is, but lifts it
   * out of rising ground. "exact" changes nothing.
   */
  fit: "room" | "floor" | "exact";
  /** The solid that the pointer is inside. */
  inside?: Owner | null;
}

/** More nodes than this are moved without a preview, which would lag behind the pointer. */
export const MAX_PREVIEWED = 200;

export const draft = signal<Draft | null>(null);

export const gridSteps = (): number[] => inchesOrMetres([1, 4, 8, 16, 32, 64], [0.01, 0.1, 0.25, 0.5, 1, 2]);
/** An index into `gridSteps`. */
export const grid = signal(0);

export function snapped(at: Vector3): Vector3 {
  const step = gridSteps()[grid.value];
  return at.clone().setX(roundTo(at.x, step)).setY(roundTo(at.y, step));
}

export async function previewOf({ action, nodes, fit, inside }: Draft): Promise<Preview> {
  const { name } = hull.value;
  if (typeof inside === "number") {
    const message = `it is inside ${describeOwner(inside)[0]}`;
    return {
      hull: name,
      links: [],
      nodes: nodes.map(({ at }) => ({ at, rest: null, problem: { message, at, owner: inside } })),
    };
  }
  if (nodes.length > MAX_PREVIEWED)
    return { hull: name, links: [], nodes: nodes.map(({ at }) => ({ at, rest: at, problem: null })) };

  const asked = nodes.map(({ original, kind, at, yaw, normal }) => ({
    key: action === "move" ? original?.key : undefined,
    kind,
    at,
    yaw,
    normal,
  }));
  const preview = await post("preview", { hull: name, nodes: asked, fit: fit === "room" });
  if (fit !== "floor" || !preview.nodes.some(({ problem }) => problem)) return preview;
  const fitted = await post("preview", { hull: name, nodes: asked, fit: true });
  const isOnlyLifted = fitted.nodes.every(
    ({ at, problem }, i) => !problem && fromMap(at).sub(fromMap(nodes[i].at)).setZ(0).length() < inches(1),
  );
  return isOnlyLifted ? fitted : preview;
}

export async function editsOf(placed: Draft): Promise<Edit[]> {
  const preview = placed.fit === "exact" ? null : await previewOf(placed);
  const { nodes } = preview ?? placed;
  const [problem] = nodes.flatMap((node) => ("problem" in node && node.problem) || []);
  if (problem && placed.fit === "room") throw new Error(`there is no room for ${preview?.hull}: ${problem.message}`);
  return placed.nodes.map(({ original, kind, yaw, hint }, i): Edit => {
    const { at } = nodes[i];
    if (!original) return { op: "add", kind, at, yaw, hint };
    const turned = yaw === original.yaw ? undefined : yaw;
    if (placed.action === "copy") return { op: "copy", node: original.key, at, yaw: turned };
    return { op: "set", node: original.key, at: String(at) === String(original.at) ? undefined : at, yaw: turned };
  });
}

/** The draft stays in view until the saved nodes replace it. */
export async function saveDraft(placed: Draft | null): Promise<void> {
  if (!placed) return;
  await save(() => editsOf(placed), { selects: placed.action !== "move" });
  if (draft.value === placed) draft.value = null;
}

/** A point as the file should have it, without the noise of floating point. */
export const written = (at: Vector3): Vec3 =>
  toMap(at).map((axis) => roundTo(axis, inchesOrMetres(0.01, 0.0001))) as Vec3;
