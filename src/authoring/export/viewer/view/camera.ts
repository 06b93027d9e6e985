import {
  Box3,
  MOUSE,
  MathUtils,
  OrbitControls,
  PerspectiveCamera,
  Plane,
  Raycaster,
  Vector2,
  Vector3,
  signal,
  type Ray,
} from "libraries";
import { graphBounds, levelBounds } from "../scene/current";
import { UP, inches, raised } from "../scene/units";
import { chosenSlice, graphSlice } from "../state/display";

const GLIDE_MILLISECONDS = 450;

export const canvas = document.getElementById("level") as HTMLCanvasElement;
export const camera = new PerspectiveCamera(45);
camera.up.copy(UP);
camera.position.set(-0.238, -0.531, 0.813);

export const orbit = new OrbitControls(camera, canvas);
Object.assign(orbit, { zoomToCursor: true, zoomSpeed: 2.5, rotateSpeed: 0.7 });
orbit.mouseButtons.MIDDLE = MOUSE.ROTATE;

/** Orbiting turns about the target, and flying turns about the eye. */
export const flies = signal(false);

let glide: { start: number; targets: Vector3[]; ranges: number[] } | null = null;
export const isGliding = (): boolean => glide !== null;

const [lastEye, lastTurn] = [camera.position.clone(), camera.quaternion.clone()];
orbit.addEventListener("start", () => (glide = null));
orbit.addEventListener("change", () => {
  if (flies.value && camera.quaternion.angleTo(lastTurn) > 1e-6) {
    orbit.target.add(lastEye).sub(camera.position);
    camera.position.copy(lastEye);
  }
  lastEye.copy(camera.position);
  lastTurn.copy(camera.quaternion);
});

export const forward = (): Vector3 => camera.getWorldDirection(new Vector3());
export const right = (): Vector3 => new Vector3(1, 0, 0).applyQuaternion(camera.quaternion);
/** The level direction that is up the screen. */
export const ahead = (): Vector3 => UP.clone().cross(right());

export function lookAt(target: Vector3, range: number): void {
  camera.position.copy(target).addScaledVector(forward(), -range);
  orbit.target.copy(target);
  orbit.update();
}

export function shift(by: Vector3): void {
  glide = null;
  lookAt(orbit.target.clone().add(by), orbit.getDistance());
}

/** Puts the target as far away as a point, without changing the picture. Zooming then slows as it nears that point. */
export function setDepth(at: Vector3): void {
  const depth = at.clone().sub(camera.position).dot(forward());
  orbit.target.copy(camera.position).addScaledVector(forward(), Math.max(depth, orbit.minDistance));
}

export function glideTo(target: Vector3, range = orbit.getDistance()): void {
  glide = { start: performance.now(), targets: [orbit.target.clone(), target], ranges: [orbit.getDistance(), range] };
  orbit.dispatchEvent({ type: "change" });
}

/** The target and the range that show a box. */
export function framing(box: Box3): [Vector3, number] {
  const size = box.getSize(new Vector3());
  const narrowness = Math.max(1, (1.3 * canvas.clientHeight) / canvas.clientWidth);
  return [raised(box.getCenter(new Vector3()), -0.4 * size.z), (1.15 * size.length() + inches(400)) * narrowness];
}

export const showAll = (): void => glideTo(...framing(graphBounds.value));

/** Brings points into view, uncovering them if the slice hides them. */
export function focus(...points: Vector3[]): void {
  if (!points.length) return;
  const box = new Box3().setFromPoints(points);
  if (box.min.z > graphSlice.value) chosenSlice.value = box.max.z + inches(60);
  const near = Math.min(orbit.getDistance(), inches(900));
  glideTo(box.getCenter(new Vector3()), points.length > 1 ? Math.max(near, framing(box)[1]) : near);
}

/** Advances any glide, and fits the camera to the canvas and the level. */
export function prepareCamera(): void {
  if (glide) {
    const { start, targets, ranges } = glide;
    const share = MathUtils.smoothstep(performance.now() - start, 0, GLIDE_MILLISECONDS);
    if (share === 1) glide = null;
    lookAt(targets[0].clone().lerp(targets[1], share), ranges[0] * (ranges[1] / ranges[0]) ** share);
  }
  const [all, range] = [levelBounds.value.clone().union(graphBounds.value), orbit.getDistance()];
  orbit.minDistance = inches(24);
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
  camera.near = flies.value ? inches(4) : range / 40;
  camera.far = all.distanceToPoint(camera.position) + all.min.distanceTo(all.max) + 2 * range;
  camera.updateProjectionMatrix();
  camera.updateMatrixWorld();
}

/** Returns a function that moves a mark's position, in place, to its pixel. `z` is then below 1 if it is ahead. */
export function projector(): (at: Vector3) => Vector3 {
  camera.updateMatrixWorld();
  const matrix = camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse);
  const [width, height, lift] = [canvas.clientWidth, canvas.clientHeight, inches(3)];
  return (at) => {
    const { x, y, z } = at.setZ(at.z + lift).applyMatrix4(matrix);
    return at.set(((1 + x) * width) / 2, ((1 - y) * height) / 2, Math.abs(z));
  };
}

/** A pixel, with both axes running from -1 to 1. */
export const normalised = ({ x, y }: Vector2): Vector2 =>
  new Vector2((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight);

export function rayThrough(pixel: Vector2): Ray {
  const caster = new Raycaster();
  camera.updateMatrixWorld();
  caster.setFromCamera(normalised(pixel), camera);
  return caster.ray;
}

/** The point under a pixel that is as high as `at`. */
export const levelWith = (at: Vector3, pixel: Vector2): Vector3 | null =>
  rayThrough(pixel).intersectPlane(new Plane(UP, -at.z), new Vector3());
