/** @import { Vec3 } from "./vectors.js" */
import { add, dot, mix, subtract } from "./vectors.js";

/** One over the tangent of half the vertical field of view. */
const FOCAL_LENGTH = 2.4;
const GLIDE_MILLISECONDS = 450;

/** Looks at `target` from `range` away. Orbiting keeps the target still, and flying keeps the eye still. */
export class Camera {
  target = [0, 0, 0];
  range = 1;
  yaw = 1.15;
  pitch = -0.95;
  flies = false;
  /** @type {{start: number, targets: [Vec3, Vec3], ranges: [number, number]} | null} */
  glide = null;

  /** @returns {{right: Vec3, up: Vec3, forward: Vec3, eye: Vec3}} */
  pose() {
    const [cos, sin, level, rise] = [
      Math.cos(this.yaw),
      Math.sin(this.yaw),
      Math.cos(this.pitch),
      Math.sin(this.pitch),
    ];
    const forward = [cos * level, sin * level, rise];
    return {
      right: [sin, -cos, 0],
      up: [-cos * rise, -sin * rise, level],
      forward,
      eye: add(this.target, forward, -this.range),
    };
  }

  /** @type {(yaw: number, pitch: number) => void} */
  turn(yaw, pitch) {
    const { eye } = this.pose();
    this.yaw += yaw;
    this.pitch = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.pitch + pitch));
    if (this.flies) this.target = add(eye, this.pose().forward, this.range);
  }

  /** @type {(by: Vec3) => void} */
  shift(by) {
    this.glide = null;
    this.target = add(this.target, by);
  }

  /** The length at the target that one pixel covers. @type {(height: number) => number} */
  pixelSize(height) {
    return (2 * this.range) / (FOCAL_LENGTH * height);
  }

  /** @type {(target: Vec3, range: number) => void} */
  glideTo(target, range) {
    this.glide = { start: performance.now(), targets: [this.target, target], ranges: [this.range, range] };
  }

  /** Advances any camera animation. @returns {boolean} whether it is still running */
  advance() {
    if (!this.glide) return false;
    const { start, targets, ranges } = this.glide;
    const time = Math.min(1, (performance.now() - start) / GLIDE_MILLISECONDS);
    const eased = time * time * (3 - 2 * time);
    this.target = mix(...targets, eased);
    this.range = ranges[0] * (ranges[1] / ranges[0]) ** eased;
    if (time === 1) this.glide = null;
    return time < 1;
  }

  /**
   * From a position less the eye's to clip space. Leaving the eye out keeps far-off levels from shimmering.
   * @type {(aspect: number, near: number, far: number) => Float32Array}
   */
  matrix(aspect, near, far) {
    const { right, up, forward } = this.pose();
    const depth = (far + near) / (far - near);
    const columns = [0, 1, 2].flatMap((i) => [
      (right[i] * FOCAL_LENGTH) / aspect,
      up[i] * FOCAL_LENGTH,
      forward[i] * depth,
      forward[i],
    ]);
    return new Float32Array([...columns, 0, 0, (-2 * far * near) / (far - near), 0]);
  }

  /** Returns a function from a position to its pixel and its depth. @type {(width: number, height: number) => (at: Vec3) => Vec3} */
  projector(width, height) {
    const { right, up, forward, eye } = this.pose();
    return (at) => {
      const offset = subtract(at, eye);
      const depth = dot(offset, forward);
      const scale = (FOCAL_LENGTH * height) / (2 * depth);
      return [width / 2 + dot(offset, right) * scale, height / 2 - dot(offset, up) * scale, depth];
    };
  }
}
