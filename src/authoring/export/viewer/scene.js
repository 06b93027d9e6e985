/** @import { Vec3 } from "./vectors.js" */

/**
 * @typedef {object} Hull
 * @property {string} name
 * @property {number} width
 * @property {number} height
 * @property {string[]} moves
 * @property {Coverage | null} coverage
 * @property {Float32Array} covered The triangles of the floor from which the hull can reach a node.
 * @property {Float32Array} uncovered The triangles of the rest of its floor.
 * @property {Float32Array} rests The hull's position at each node, or the node's own if the hull cannot use it.
 * @property {Float32Array} strokeEnds Two points for each straight piece of a link.
 * @property {Uint32Array} strokeStyles For each piece, its colour's index and its flags.
 * @property {Uint32Array} links For each directed link: from, to, move, and the bits of its cost.
 * @property {Record<number, number[]>} linkGates By the link's index.
 * @property {Record<number, number>} linkEntities By the link's index.
 * @property {Record<number, number>} linkAccidents By the link's index: the teleporter or pad that it would set off.
 * @property {string[]} entityNotes By entity: what to say if it gives the hull no link.
 * @property {Record<number, Vec3>} facings By node.
 * @property {Record<number, string>} unusable By node: why not.
 * @property {[number, string, string, Vec3 | null][][]} misses By node: the other node, the move, why not, and where.
 */

/**
 * @typedef {object} Coverage
 * @property {number} area
 * @property {number} share
 * @property {{at: Vec3, area: number}[]} holes
 * @property {{from: number, to: number, at: Vec3, way: Vec3[], shortest: number, route: number | null}[]} detours
 */

/**
 * @typedef {object} Level
 * @property {Float32Array} vertices
 * @property {Uint32Array} owners For each vertex, its solid. Gates are numbered after the solids.
 * @property {Uint32Array} indices
 * @property {{first: number, count: number, kind: BatchKind}[]} batches
 * @property {Record<string, [string, string]>} volumes The name and colour of each kind that it has.
 * @property {[string, string | null][]} solids Each one's name and source.
 */

/** @typedef {{gate: number | null, volume: string | null, roof: boolean, clip: boolean, closed: boolean}} BatchKind */
/** @typedef {{name: string | null, kind: string, made: boolean, summary: string, source: string | null, colour: string, fov: number | null}} GraphNode */
/** @typedef {{name: string, kind: string, open: boolean, locked: boolean}} Gate */
/** @typedef {{name: string, kind: string, summary: string, source: string | null, colour: string, corners: [Vec3, Vec3]}} Entity */
/** @typedef {{code: string, severity: string, message: string, help: string | null, file: string, line: number | null, at: Vec3 | null, nodes: number[], hulls: string[]}} Finding */
/** @typedef {{move: string, from: Vec3, to: Vec3, apex?: number | null}} Leg */

/**
 * Arrays are Z-up. The positions in findings, misses, coverage and legs are in the map's frame.
 * @typedef {object} Scene
 * @property {string} title
 * @property {"Y" | "Z"} up
 * @property {number} inch
 * @property {{name: string, colour: string}[]} moves
 * @property {Level} level
 * @property {Gate[]} gates
 * @property {Entity[]} entities
 * @property {GraphNode[]} nodes
 * @property {Hull[]} hulls
 * @property {Finding[]} findings
 * @property {Leg[]} route
 */

/** @type {(packed: Blob) => Promise<Scene>} */
export async function unpackScene(packed) {
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const scene = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  /** @type {(owner: any, floats: string[], integers: string[]) => void} */
  const attach = (owner, floats, integers) => {
    for (const key of [...floats, ...integers]) {
      const [offset, count] = owner[key];
      owner[key] = new (floats.includes(key) ? Float32Array : Uint32Array)(bytes, 4 + length + offset, count);
    }
  };
  attach(scene.level, ["vertices"], ["owners", "indices"]);
  for (const hull of scene.hulls) {
    attach(hull, ["rests", "strokeEnds", "covered", "uncovered"], ["strokeStyles", "links"]);
  }
  return scene;
}

/** @type {(scene: Scene, at: Vec3) => Vec3} */
export const fromMap = (scene, [x, y, z]) => (scene.up === "Y" ? [x, -z, y] : [x, y, z]);

/** @type {(scene: Scene, at: Vec3) => Vec3} */
export const toMap = (scene, [x, y, z]) => (scene.up === "Y" ? [x, z, -y] : [x, y, z]);

/** @type {(scene: Scene, length: number) => string} */
export const showLength = (scene, length) => String(Number(length.toFixed(scene.inch === 1 ? 1 : 2)));

/** @type {(scene: Scene, at: Vec3) => string} */
export const showPoint = (scene, at) =>
  `(${toMap(scene, at)
    .map((axis) => showLength(scene, axis))
    .join(", ")})`;

/** @type {(scene: Scene, node: number) => string} */
export const nodeLabel = (scene, node) => scene.nodes[node].name ?? `#${node}`;

/** @type {(scene: Scene, name: string) => number} */
export const moveIndex = (scene, name) => scene.moves.findIndex((move) => move.name === name);
