/** @import { Vec3 } from "./vectors.js" */
/** @import { Hull, Leg, Scene } from "./scene.js" */
import { fromMap, moveIndex } from "./scene.js";
import { add, mix, pointAt, raise } from "./vectors.js";

/** Indices of stroke colours. The first 12 are reserved for the moves. */
export const [GOLD, RED, WHITE] = [12, 13, 14];
export const MARK_COLOURS = ["#ffc400", "#ff5247", "#ffffff", "#000000"];
export const [ARROW, DASHES] = [1, 2];

/** @type {(colour: string) => number[]} */
export const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

/** Lines to draw over the level, and captions for points. */
export class Marks {
  /** @type {number[]} */
  ends = [];
  /** @type {number[]} */
  styles = [];
  /** @type {{at: Vec3, text: string, colour: number}[]} */
  pins = [];
  /** Solids to paint red. @type {number[]} */
  blamed = [];

  /** @type {(points: Vec3[], colour: number, flags?: number) => Marks} */
  line(points, colour, flags = 0) {
    for (let i = 1; i < points.length; i++) {
      this.ends.push(...points[i - 1], ...points[i]);
      this.styles.push(colour, i === points.length >> 1 ? flags : flags & DASHES);
    }
    return this;
  }

  /** @type {(at: Vec3, text: string, colour: number) => Marks} */
  pin(at, text, colour) {
    this.pins.push({ at, text, colour });
    return this;
  }

  /** The edges of the box between two corners. @type {(corners: [Vec3, Vec3], colour: number) => Marks} */
  outline([a, b], colour) {
    const ring = (/** @type {number} */ z) => [a, [b[0], a[1]], b, [a[0], b[1]], a].map(([x, y]) => [x, y, z]);
    const [base, top] = [ring(a[2]), ring(b[2])];
    base.slice(1).forEach((corner, i) => this.line([corner, top[i + 1]], colour));
    return this.line(base, colour).line(top, colour);
  }

  /** The hull's box, standing at a point. @type {(feet: Vec3, hull: Hull, colour: number) => Marks} */
  box(feet, hull, colour) {
    const [low, high] = [-1, 1].map((side) => add(feet, [side, side, 0], hull.width / 2));
    return this.outline([low, raise(high, hull.height)], colour);
  }

  /** A box round each entity. Teleporters, pads and lifts are drawn as volumes instead. @param {Scene} scene */
  entities(scene) {
    for (const { kind, corners } of scene.entities) {
      if (["teleporter", "jump pad", "lift"].includes(kind)) continue;
      const margin = corners[0].every((axis, i) => axis === corners[1][i]) ? 6 * scene.inch : 0;
      const colour = kind === "ladder" ? moveIndex(scene, "climb") : GOLD;
      this.outline([add(corners[0], [-1, -1, -1], margin), add(corners[1], [1, 1, 1], margin)], colour);
    }
    return this;
  }

  /** @type {(scene: Scene, legs: Leg[]) => Marks} */
  route(scene, legs) {
    for (const leg of legs) {
      const [from, to] = [fromMap(scene, leg.from), fromMap(scene, leg.to)];
      const bulge =
        typeof leg.apex === "number"
          ? (Math.sqrt(leg.apex) + Math.sqrt(Math.max(0, leg.apex - to[2] + from[2]))) ** 2
          : 0;
      const shares = bulge ? [0, 1, 2, 3, 4, 5, 6, 7, 8].map((eighths) => eighths / 8) : [0, 1];
      const points = shares.map((share) => raise(mix(from, to, share), bulge * share * (1 - share)));
      this.line(points, leg.move === "walk" ? GOLD : moveIndex(scene, leg.move), ARROW);
    }
    return this;
  }

  /** The paths over the floor that the graph lacks. @type {(scene: Scene, hull: Hull) => Marks} */
  detours(scene, hull) {
    for (const { way } of hull.coverage?.detours ?? []) {
      const points = way.map((point) => fromMap(scene, point));
      this.line(points, GOLD, DASHES);
    }
    return this;
  }

  /** An arrow for each hint and climb node, and each hint's field of view. @type {(scene: Scene, hull: Hull) => Marks} */
  facings(scene, hull) {
    for (const [node, direction] of Object.entries(hull.facings)) {
      const [at, { fov }] = [pointAt(hull.rests, Number(node)), scene.nodes[Number(node)]];
      this.line([at, add(at, direction, 44 * scene.inch)], fov === null ? moveIndex(scene, "climb") : GOLD, ARROW);
      if (fov === null) continue;
      const angles = Array.from(
        { length: 13 },
        (_, i) => Math.atan2(direction[1], direction[0]) + ((i / 12 - 0.5) * fov * Math.PI) / 180,
      );
      this.line(
        [at, ...angles.map((angle) => add(at, [Math.cos(angle), Math.sin(angle), 0], 30 * scene.inch)), at],
        GOLD,
      );
    }
    return this;
  }

  /** @returns {[Float32Array, Uint32Array]} */
  arrays() {
    return [new Float32Array(this.ends), new Uint32Array(this.styles)];
  }
}
