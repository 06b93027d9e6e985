import { Box3, Vector3, computed, signal } from "libraries";
import type { Hull, Leg, Owner } from "../protocol";
import { moveIndex } from "../scene/current";
import { fromMap, heading, inches, raised } from "../scene/units";

/** Indices of stroke colours. The first 12 are reserved for the moves. */
export const [GOLD, RED, WHITE] = [12, 13, 14];
export const MARK_COLOURS: Record<number, string> = { [GOLD]: "#ffc400", [RED]: "#ff5247", [WHITE]: "#ffffff" };
export const [ARROW, DASHES, THIN] = [1, 2, 4];

/** Lines to draw over the level, rings and captions for points, and solids to paint red. */
export class Marks {
  ends: number[] = [];
  styles: number[] = [];
  pins: { at: Vector3; text: string; colour: number }[] = [];
  blamed: Owner[] = [];

  line(points: Vector3[], colour: number, flags = 0): this {
    if (points.length < 2) return this;
    // A piece can run backwards, so the arrow goes on the one that advances furthest.
    const whole = points[points.length - 1].clone().sub(points[0]);
    const advances = points.slice(1).map((end, i) => end.clone().sub(points[i]).dot(whole));
    const furthest = advances.indexOf(Math.max(...advances));
    for (let i = 0; i < advances.length; i++) {
      this.ends.push(...points[i], ...points[i + 1]);
      this.styles.push(colour, i === furthest ? flags : flags & ~ARROW);
    }
    return this;
  }

  pin(at: Vector3, text: string, colour: number): this {
    this.pins.push({ at, text, colour });
    return this;
  }

  blame(owner: Owner | null): this {
    if (owner !== null && !this.blamed.includes(owner)) this.blamed.push(owner);
    return this;
  }

  /** The edges of an upright prism. */
  prism(outline: Vector3[], bottom: number, top: number, colour: number): this {
    const [base, lid] = [bottom, top].map((z) => outline.map((corner) => corner.clone().setZ(z)));
    base.forEach((corner, i) => this.line([corner, lid[i]], colour));
    return this.line([...base, base[0]], colour).line([...lid, lid[0]], colour);
  }

  box({ min, max }: Box3, colour: number): this {
    return this.prism([min, min.clone().setX(max.x), max, min.clone().setY(max.y)], min.z, max.z, colour);
  }

  /** A hull's box at a position. */
  hull(at: Vector3, { width, height, centred, moves }: Hull, colour: number, isAloft = !moves.includes("walk")): this {
    const centre = raised(at, centred && isAloft ? 0 : height / 2);
    return this.box(new Box3().setFromCenterAndSize(centre, new Vector3(width, width, height)), colour);
  }

  /** A climb node's arrow or, with a field of view, a hint's. */
  facing(at: Vector3, yaw: number, fov: number | undefined): this {
    const towards = (turn: number, reach: number) => at.clone().addScaledVector(heading(yaw + turn), inches(reach));
    if (fov === undefined) return this.line([at, towards(0, 44)], moveIndex("climb"), ARROW);
    const arc = Array.from({ length: 13 }, (_, i) => towards((i / 12 - 0.5) * fov, 30));
    return this.line([at, towards(0, 44)], GOLD, ARROW).line([at, ...arc, at], GOLD);
  }

  route(legs: Leg[]): this {
    for (const { move, apex, ...leg } of legs) {
      const [from, to] = [fromMap(leg.from), fromMap(leg.to)];
      const bulge =
        typeof apex === "number" ? (Math.sqrt(apex) + Math.sqrt(Math.max(0, apex - to.z + from.z))) ** 2 : 0;
      const shares = bulge ? Array.from({ length: 9 }, (_, eighths) => eighths / 8) : [0, 1];
      const points = shares.map((share) => raised(from.clone().lerp(to, share), bulge * share * (1 - share)));
      this.line(points, move === "walk" ? GOLD : moveIndex(move), ARROW);
    }
    return this;
  }
}

/** The marks of each open panel. */
export const panelMarks = signal<Marks[]>([]);

export const overlay = computed(() => ({
  ends: panelMarks.value.flatMap(({ ends }) => ends),
  styles: panelMarks.value.flatMap(({ styles }) => styles),
  pins: panelMarks.value.flatMap(({ pins }) => pins),
  blamed: panelMarks.value.flatMap(({ blamed }) => blamed),
}));

/** An entity's corners are Z-up already. */
export const boxOf = (corners: number[][]): Box3 => new Box3().setFromArray(corners.flat());
