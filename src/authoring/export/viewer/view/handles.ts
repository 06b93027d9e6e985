// The arrows that move the selection, and the ring that turns it.
import { Group, Mesh, Object3D, TransformControls, type Vector2, type Vector3 } from "libraries";
import { scene } from "../scene/current";
import { yawOf } from "../scene/units";
import { camera, levelWith, normalised } from "./camera";

const pivot = new Object3D();
const [arrows, ring] = [new TransformControls(camera), new TransformControls(camera)];
Object.assign(arrows, { size: 0.75, showXY: false, showYZ: false, showXZ: false });
Object.assign(ring, { size: 1.05, mode: "rotate", showX: false, showY: false });
// Only the three forward arrows are kept. The middle would cover the node, which is dragged by itself.
for (const part of ["X", "Y", "Z", "XYZ"].flatMap((name) => arrows.getHelper().getObjectsByProperty("name", name))) {
  if (!(part instanceof Mesh)) continue;
  part.geometry.computeBoundingSphere();
  const { x, y, z } = part.geometry.boundingSphere.center;
  if (x + y + z < 0.01) part.removeFromParent();
}

/** The controls take a pixel in this form, though their types ask for an event. */
const pointer = (pixel: Vector2, button: number) => ({ ...normalised(pixel), button }) as unknown as PointerEvent;

export function handleMeshes(redraw: () => void): Group {
  for (const controls of [arrows, ring]) controls.addEventListener("axis-changed", redraw);
  const [second, third] = scene.value.up === "Y" ? ["#4d9fff", "#5fd35f"] : ["#5fd35f", "#4d9fff"];
  arrows.setColors("#ff6b61", second, third, "#ffffff");
  ring.setColors("#ffc400", "#ffc400", "#ffc400", "#ffffff");
  return new Group().add(pivot, arrows.getHelper(), ring.getHelper());
}

export const isHandleHeld = (): boolean => arrows.dragging || ring.dragging;

/** Null hides them. */
export function placeHandles(at: Vector3 | null, turns: boolean): void {
  if (at) pivot.position.copy(at);
  pivot.quaternion.identity();
  for (const controls of [arrows, ring]) {
    if (at && (controls === arrows || turns)) controls.attach(pivot);
    else controls.detach();
  }
}

/** Lights the handle at a pixel, and returns it. Null lights none. */
export function hoverHandle(pixel: Vector2 | null): TransformControls | undefined {
  let found: TransformControls | undefined;
  for (const controls of [arrows, ring]) {
    if (pixel && !found) controls.pointerHover(pointer(pixel, -1));
    else controls.axis = null;
    if (controls.axis) found = controls;
  }
  return found;
}

export interface HeldHandle {
  /** How far the handle has moved, and by how many degrees it has turned. */
  drag(pixel: Vector2): { offset: Vector3; turn: number };
  release(): void;
}

export function holdHandle(pixel: Vector2): HeldHandle | null {
  const [controls, start] = [hoverHandle(pixel), pivot.position.clone()];
  if (!controls) return null;
  controls.getHelper().updateMatrixWorld();
  controls.pointerDown(pointer(pixel, 0));
  const bearing = (at: Vector2) => yawOf((levelWith(start, at) ?? start).clone().sub(start));
  return {
    drag(to) {
      if (controls === arrows) controls.pointerMove(pointer(to, -1));
      // The controls turn by the length of a drag. Following the pointer round the ring is easier to aim.
      return { offset: pivot.position.clone().sub(start), turn: controls === ring ? bearing(to) - bearing(pixel) : 0 };
    },
    release: () => controls.pointerUp(pointer(pixel, 0)),
  };
}
