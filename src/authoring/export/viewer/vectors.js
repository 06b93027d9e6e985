/** @typedef {number[]} Vec3 */

/** @type {(a: Vec3, b: Vec3, times?: number) => Vec3} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => add(a, b, -1);

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const mix = (a, b, share) => add(a, subtract(b, a), share);

/** @type {(at: Vec3, by: number) => Vec3} */
export const raise = (at, by) => [at[0], at[1], at[2] + by];

/** @type {(points: Float32Array, index: number) => Vec3} */
export const pointAt = (points, index) => [points[3 * index], points[3 * index + 1], points[3 * index + 2]];

/** @type {(points: Float32Array) => [Vec3, Vec3]} */
export function boundsOf(points) {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (let i = 0; i < points.length; i++) {
    low[i % 3] = Math.min(low[i % 3], points[i]);
    high[i % 3] = Math.max(high[i % 3], points[i]);
  }
  return [low, high];
}
