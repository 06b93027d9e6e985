// Finds what is drawn at a pixel.
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  MeshBVH,
  Ray,
  Vector2,
  Vector3,
  computed,
  type Box2,
} from "libraries";
import type { BatchKind, Owner } from "../protocol";
import { hull, level, restOf } from "../scene/current";
import { UP, inches, raised } from "../scene/units";
import { graphSlice, levelSlice, roofsFrom, showsXray } from "../state/display";
import type { Surface } from "../state/selection";
import { camera, projector, rayThrough } from "./camera";
import { isOpaque, paintOf } from "./level";

/** In pixels. A node that shows only faintly, through the level, takes a click only on its dot. */
const [PICK_RADIUS, FAINT_PICK_RADIUS] = [11, 5];
/** Each part of the level gets its tree when a ray first nears it, so that no click waits for a tree of the whole. */
const PART_INDICES = 3 * 8192;

const parts = computed(() => {
  const { vertices, indices, batches } = level.value;
  const [position, corner] = [new BufferAttribute(vertices, 3), new Vector3()];
  return batches.flatMap(({ first, count, kind }) =>
    Array.from({ length: Math.ceil(count / PART_INDICES) }, (_, part) => {
      const own = indices.subarray(first + part * PART_INDICES, first + Math.min(count, (part + 1) * PART_INDICES));
      const bounds = new Box3();
      for (let i = 0; i < own.length; i++) bounds.expandByPoint(corner.fromArray(vertices, 3 * own[i]));
      const geometry = () =>
        new BufferGeometry().setAttribute("position", position).setIndex(new BufferAttribute(own.slice(), 1));
      let tree: MeshBVH | undefined;
      return { kind, bounds, tree: () => (tree ??= new MeshBVH(geometry())) };
    }),
  );
});

/** Every face of the wanted batches that a ray crosses, nearest first. */
function cast(ray: Ray, isWanted: (kind: BatchKind) => boolean) {
  return parts.value
    .filter(({ kind, bounds }) => isWanted(kind) && ray.intersectsBox(bounds))
    .flatMap(({ kind, tree }) =>
      tree()
        .raycast(ray, DoubleSide)
        .flatMap(({ point, distance, face }) =>
          face ? { kind, distance, at: point, normal: face.normal, owner: level.value.owners[face.a] } : [],
        ),
    )
    .sort((a, b) => a.distance - b.distance);
}

function firstDrawn(ray: Ray) {
  return cast(ray, (kind) => isOpaque(paintOf(kind))).find(
    ({ at, kind, distance }) =>
      distance > camera.near && at.z <= levelSlice.value && (!kind.roof || at.z >= roofsFrom.value),
  );
}

/** A point is inside a solid if a ray from it leaves that solid without having entered it. */
function solidAround(at: Vector3): Owner | null {
  const hits = cast(
    new Ray(at, UP),
    ({ closed, clip, gate, volume }) => closed && !clip && gate === null && volume === null,
  );
  const isEntered = (owner: Owner, by: number) =>
    hits.some((hit) => hit.owner === owner && hit.normal.z < 0 && hit.distance <= by);
  return hits.find(({ normal, owner, distance }) => normal.z > 0 && !isEntered(owner, distance))?.owner ?? null;
}

export function surfaceAt(pixel: Vector2): Surface | null {
  const ray = rayThrough(pixel);
  const hit = firstDrawn(ray);
  if (!hit) return null;
  const normal = hit.normal.dot(ray.direction) > 0 ? hit.normal.clone().negate() : hit.normal;
  const inside = solidAround(hit.at.clone().addScaledVector(normal, inches(0.25)));
  return { at: hit.at, normal, owner: inside ?? hit.owner, inside };
}

/** Whether the level hides a node. This matches `mark` in the shaders, which draws a node a little nearer than it is. */
function isCovered(node: number): boolean {
  const offset = raised(restOf(node), inches(3)).sub(camera.position);
  const distance = Math.max(offset.length() / 2, offset.length() - inches(24));
  return (firstDrawn(new Ray(camera.position, offset.normalize()))?.distance ?? Infinity) < distance;
}

/** Visits each node that is ahead of the camera and under the slice. */
function forEachPixel(visit: (node: number, pixel: Vector2) => void): void {
  const [project, { rests }, slice] = [projector(), hull.value, graphSlice.value];
  const [at, pixel] = [new Vector3(), new Vector2()];
  for (let node = 0; 3 * node < rests.length; node++) {
    if (at.fromArray(rests, 3 * node).z <= slice && project(at).z < 1) visit(node, pixel.set(at.x, at.y));
  }
}

export function nodeAt(pointer: Vector2): number | null {
  const near: { node: number; gap: number }[] = [];
  forEachPixel((node, pixel) => {
    const gap = pixel.distanceTo(pointer);
    if (gap < PICK_RADIUS) near.push({ node, gap });
  });
  near.sort((a, b) => a.gap - b.gap);
  const faint = showsXray.value ? near.find(({ gap }) => gap < FAINT_PICK_RADIUS) : undefined;
  const plain = near.find(({ node, gap }) => (!faint || gap < FAINT_PICK_RADIUS) && !isCovered(node));
  return (plain ?? faint)?.node ?? null;
}

/** The nodes that are drawn within a rectangle of pixels. */
export function nodesIn(rectangle: Box2): number[] {
  const found: number[] = [];
  forEachPixel((node, pixel) => rectangle.containsPoint(pixel) && found.push(node));
  return showsXray.value ? found : found.filter((node) => !isCovered(node));
}
