// Decides what a press on the level means. A press that nothing here takes moves the camera.
import { Box2, Vector2, effect, signal } from "libraries";
import { hasFacing, scene } from "../scene/current";
import { isEditable } from "../server/connection";
import { unsaved } from "../server/saving";
import { changeable, corners, rememberPicks, select, selection, tool } from "../state/selection";
import { canvas, glideTo, levelWith, setDepth } from "../view/camera";
import { holdHandle, hoverHandle, isHandleHeld, placeHandles } from "../view/handles";
import { nodeAt, nodesIn, surfaceAt } from "../view/picking";
import { click, picksNodes } from "./clicking";
import { draft, snapped } from "./draft";
import { carry, centreOf, dragHandle, gesture, type Gesture } from "./moving";
import { newNodeOn } from "./placing";

/** Pixels that a pointer may move and still click. */
const CLICK_SLACK = 4;

/** Where the pointer is over the level, or null while it is elsewhere or is moving the camera. */
export const hovered = signal<Vector2 | null>(null);
/** The rectangle of a box selection. */
export const selectionBox = signal<Box2 | null>(null);

export function endGesture(how: "finish" | "cancel"): void {
  const ended = gesture.value;
  gesture.value = null;
  ended?.[how]();
}

function dragBox(start: Vector2): Gesture {
  return {
    move: (pixel) => (selectionBox.value = new Box2().setFromPoints([start, pixel])),
    finish() {
      const keys = selectionBox.value ? nodesIn(selectionBox.value).map((node) => scene.value.nodes[node].key) : [];
      select([...new Set([...selection.value, ...keys])]);
      this.cancel();
    },
    cancel: () => (selectionBox.value = null),
  };
}

function dragArea(start: Vector2): Gesture | null {
  const first = surfaceAt(start)?.at;
  if (!first) return null;
  return {
    move: (pixel) => (corners.value = [first, surfaceAt(pixel)?.at ?? levelWith(first, pixel) ?? first].map(snapped)),
    finish() {},
    cancel: () => (corners.value = []),
  };
}

function dragNode(index: number, pixel: Vector2): Gesture {
  const node = scene.value.nodes[index];
  if (!selection.value.includes(node.key)) select([node.key]);
  return carry("move", changeable.value, { node, pixel });
}

/** If a drag from this press is the editor's, returns a function that starts it. */
function dragFrom(pixel: Vector2, event: PointerEvent): (() => Gesture | null) | null {
  if (event.button !== 0 || event.ctrlKey || event.metaKey || !isEditable.value || gesture.value) return null;
  if (tool.value === "area") return () => dragArea(pixel);
  if (tool.value !== "select") return null;
  if (event.shiftKey) return () => dragBox(pixel);
  const node = nodeAt(pixel);
  if (node !== null && !scene.value.nodes[node].made) {
    const { key } = scene.value.nodes[node];
    return () => (scene.value.nodes[node]?.key === key ? dragNode(node, pixel) : null);
  }
  if (!hoverHandle(pixel)) return null;
  return () => {
    const handle = holdHandle(pixel);
    return handle && dragHandle(handle);
  };
}

export function bindPointer(redraw: () => void): void {
  const pixelOf = (event: MouseEvent) => new Vector2(event.clientX, event.clientY).sub(canvas.getBoundingClientRect());
  let press: { pixel: Vector2; start: ReturnType<typeof dragFrom> } | null = null;
  let [isDrag, restorePicks] = [false, () => {}];

  // These capture, so that they run before the camera's controls.
  const onPress = (event: PointerEvent) => {
    const pixel = pixelOf(event);
    [press, isDrag] = [{ pixel, start: dragFrom(pixel, event) }, false];
    if (!press.start) return;
    event.stopImmediatePropagation();
    canvas.setPointerCapture(event.pointerId);
  };
  const onWheel = (event: WheelEvent) => {
    const surface = surfaceAt(pixelOf(event));
    if (surface) setDepth(surface.at);
  };
  canvas.addEventListener("pointerdown", onPress, { capture: true });
  canvas.addEventListener("wheel", onWheel, { capture: true, passive: true });

  canvas.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (press && !isDrag && press.pixel.distanceTo(pixel) > CLICK_SLACK) {
      isDrag = true;
      if (press.start) gesture.value = press.start();
    }
    const movesCamera = press && isDrag && !press.start;
    hovered.value = movesCamera ? null : pixel;
    if (!movesCamera) gesture.value?.move(pixel);
    if (press || gesture.value) return;
    const isOnNode = picksNodes() && nodeAt(pixel) !== null;
    const isOnHandle = hoverHandle(isOnNode ? null : pixel);
    canvas.style.cursor = isOnNode || isOnHandle ? "pointer" : tool.value === "select" ? "" : "crosshair";
  };
  canvas.onpointerleave = () => (hovered.value = null);
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (press?.start) endGesture(event.type === "pointerup" ? "finish" : "cancel");
    press = null;
  };
  canvas.onclick = (event) => {
    if (isDrag || event.detail > 1) return;
    restorePicks = rememberPicks();
    // Until the pointer moves, the next node would be shown on top of the new one.
    if (tool.value === "add") hovered.value = null;
    if (!gesture.value) return click(pixelOf(event), event.shiftKey || event.ctrlKey || event.metaKey);
    gesture.value.move(pixelOf(event));
    endGesture("finish");
  };
  // A double-click only centres the view, so it takes back what its first click picked.
  canvas.ondblclick = (event) => {
    const surface = tool.value === "add" ? null : surfaceAt(pixelOf(event));
    restorePicks();
    if (surface) glideTo(surface.at);
  };

  effect(() => {
    if (tool.value !== "add" || unsaved.value) return;
    const surface = hovered.value && surfaceAt(hovered.value);
    draft.value = surface && newNodeOn(surface);
    return () => void (unsaved.peek() || (draft.value = null));
  });
  effect(() => {
    const nodes = isEditable.value && tool.value === "select" ? changeable.value : [];
    const isBusy = gesture.value || draft.value;
    if (isBusy && isHandleHeld()) return;
    placeHandles(nodes.length && !isBusy ? centreOf(nodes) : null, nodes.length > 1 || nodes.some(hasFacing));
    redraw();
  });
}
