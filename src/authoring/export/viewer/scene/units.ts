// The view is always Z-up. A `Vector3` is in the view's axes, and a `Vec3` is in the map's.
import { MathUtils, Vector3 } from "libraries";
import type { Vec3 } from "../protocol";
import { scene } from "./current";

export const UP = new Vector3(0, 0, 1);

export const fromMap = ([x, y, z]: Vec3): Vector3 =>
  scene.value.up === "Y" ? new Vector3(x, -z, y) : new Vector3(x, y, z);
export const toMap = ({ x, y, z }: Vector3): Vec3 => (scene.value.up === "Y" ? [x, z, -y] : [x, y, z]);

export const inches = (count: number): number => count * scene.value.inch;
/** Of two round lengths, the one in the map's units. */
export const inchesOrMetres = <Length>(inInches: Length, inMetres: Length): Length =>
  scene.value.inch === 1 ? inInches : inMetres;

export const raised = (at: Vector3, by: number): Vector3 => at.clone().addScaledVector(UP, by);
export const heading = (yaw: number): Vector3 => new Vector3(1, 0, 0).applyAxisAngle(UP, MathUtils.degToRad(yaw));
export const yawOf = ({ x, y }: Vector3): number => MathUtils.radToDeg(Math.atan2(y, x));
export const wrapYaw = (yaw: number): number => MathUtils.euclideanModulo(yaw, 360);
export const roundTo = (value: number, step: number): number => Number((Math.round(value / step) * step).toFixed(4));

export const showLength = (length: number): string => String(roundTo(length, inchesOrMetres(0.1, 0.01)));
export const showPoint = (at: Vector3): string => `(${toMap(at).map(showLength).join(", ")})`;
export const showArea = (area: number): string =>
  inchesOrMetres(`${Math.round(area).toLocaleString()} sq in`, `${showLength(area)} sq m`);
export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
