// The scene and the hull in view, and facts that follow from them.
import { Box3, Vector3, computed, signal } from "libraries";
import type { GraphNode, Key, Level, Owner, Scene } from "../protocol";

export const loaded = signal<Scene | null>(null);
/** Nothing that reads this runs before the first scene is loaded. */
export const scene = computed(() => loaded.value as Scene);
/** A new scene keeps this object unless the geometry changed, so an edit of nodes uploads no geometry. */
export const level = computed(() => scene.value.level as Level);

export const hullName = signal("");
export const hull = computed(
  () => scene.value.hulls.find(({ name }) => name === hullName.value) ?? scene.value.hulls[0],
);

/** From each node's key to its index. */
export const indices = computed(() => new Map(scene.value.nodes.map(({ key }, index) => [key, index])));
export const indicesOf = (keys: Key[]): number[] => keys.flatMap((key) => indices.value.get(key) ?? []);

export const restOf = (node: number): Vector3 => new Vector3().fromArray(hull.value.rests, 3 * node);
export const labelOf = (node: number): string => scene.value.nodes[node].name ?? `#${node}`;
export const hasFacing = ({ hint, kind }: GraphNode): boolean => hint !== null || kind === "climb";
export const moveIndex = (move: string): number => scene.value.moves.findIndex(({ name }) => name === move);
export const moveColour = (move: string): string => scene.value.moves[moveIndex(move)].colour;

/** A solid's or a gate's name and source. */
export function describeOwner(owner: Owner): [string, string | null] {
  const { solids, gates } = scene.value;
  const [gate, solid] = [gates[owner], owner - gates.length];
  return gate ? [gate.name, `a ${gate.kind}`] : (solids[solid] ?? [`solid ${solid}`, null]);
}

export const levelBounds = computed(() => new Box3().setFromArray(level.value.vertices));

const floorBounds = computed(() =>
  scene.value.hulls
    .flatMap(({ covered, uncovered }) => [covered, uncovered])
    .reduce((box, corners) => box.union(new Box3().setFromArray(corners)), new Box3()),
);

/** Whether the mapper has placed a node. Those that are made for entities do not count. */
export const hasOwnNodes = computed(() => scene.value.nodes.some(({ made }) => !made));

/** The nodes and any measured floor. In a map with neither, the level. */
export const graphBounds = computed(() => {
  const own = new Box3().setFromArray(hasOwnNodes.value ? hull.value.rests : []).union(floorBounds.value);
  return [own, levelBounds.value].find((box) => !box.isEmpty()) ?? new Box3(new Vector3(), new Vector3());
});

/** The height of the highest place where something is known to stand. */
export const highestFloor = computed(() => {
  const { nodes, entities, hulls } = scene.value;
  const highest = (heights: number[]) => heights.reduce((a, b) => Math.max(a, b), -Infinity);
  const grounded = nodes.flatMap(({ kind }, node) => (kind === "air" ? [] : hulls[0].rests[3 * node + 2]));
  const starts = entities.flatMap(({ kind, corners }) => (kind === "start" ? corners[0][2] : []));
  const known = [highest([...grounded, floorBounds.value.max.z]), highest(starts)];
  return known.find(Number.isFinite) ?? graphBounds.value.max.z;
});

export interface Link {
  from: number;
  to: number;
  move: number;
  cost: number;
  /** Its index in the hull's tables. */
  id: number;
}

export function linksWhere(isWanted: (from: number, to: number, id: number) => boolean): Link[] {
  const { links } = hull.value;
  const costs = new Float32Array(links.buffer, links.byteOffset, links.length);
  const found: Link[] = [];
  for (let i = 0; i < links.length; i += 4) {
    const [from, to, id] = [links[i], links[i + 1], i / 4];
    if (isWanted(from, to, id)) found.push({ from, to, id, move: links[i + 2], cost: costs[i + 3] });
  }
  return found;
}
