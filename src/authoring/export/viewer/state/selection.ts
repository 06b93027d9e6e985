// What the user is working on. It holds keys and names, never indices, so that it means the same after a save.
import { batch, computed, signal, type Vector3 } from "libraries";
import type { Finding, Key, Vec3 } from "../protocol";
import { indicesOf, scene } from "../scene/current";

export type Tool = "select" | "add" | "link" | "area" | "route" | "sight";
export const tool = signal<Tool>("select");

/** In the order in which they were picked. */
export const selection = signal<Key[]>([]);
/** The indices of the selected nodes that still exist. */
export const selected = computed(() => indicesOf(selection.value));
/** The selected nodes, without those that the compiler made. */
export const changeable = computed(() =>
  selected.value.map((node) => scene.value.nodes[node]).filter(({ made }) => !made),
);

/** What the details panel shows in place of the selection. */
export type Subject =
  | { type: "gate" | "entity"; name: string }
  | { type: "finding"; identity: string }
  | { type: "hole"; at: Vec3 }
  | { type: "detour"; ends: Key[] }
  | { type: "surface"; levelId: string; surface: Surface };
export const subject = signal<Subject | null>(null);

/** A point of the level under the pointer. */
export interface Surface {
  at: Vector3;
  /** Towards the eye. */
  normal: Vector3;
  owner: number;
  /** The solid that the point is inside, as where the slice cuts a wall. */
  inside: number | null;
}

/** The ends of the route or the line of sight: nodes, or points of the floor. */
export const ends = signal<(Key | Vector3)[]>([]);
/** The corners of the area that is being drawn. */
export const corners = signal<Vector3[]>([]);

export function select(keys: Key[]): void {
  batch(() => {
    selection.value = keys;
    subject.value = null;
  });
}

export function inspect(next: Subject): void {
  batch(() => {
    tool.value = "select";
    selection.value = [];
    subject.value = next;
  });
}

/** Stays the same while a finding lasts, though its line and its nodes' indices change. */
export function identityOf({ code, nodes, hulls, message }: Finding): string {
  return JSON.stringify([code, hulls, nodes.length ? nodes.map((node) => scene.value.nodes[node]?.key) : message]);
}

/** Returns a function that puts back what is picked now. */
export function rememberPicks(): () => void {
  const before = [selection.value, subject.value, ends.value, corners.value] as const;
  return () => batch(() => void ([selection.value, subject.value, ends.value, corners.value] = before));
}
