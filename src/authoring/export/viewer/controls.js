/** @import { View } from "./view.js" */
import { byId } from "./dom.js";
import { add } from "./vectors.js";

/** Pixels that a pointer may move and still click. */
const CLICK_SLACK = 4;
const RADIANS_PER_PIXEL = 0.005;
/** The movement for each physical key, as right, forward and up. @type {Record<string, number[]>} */
const KEY_MOVES = {
  KeyD: [1, 0, 0],
  KeyA: [-1, 0, 0],
  KeyW: [0, 1, 0],
  KeyS: [0, -1, 0],
  KeyE: [0, 0, 1],
  KeyQ: [0, 0, -1],
};

/** @type {(view: View, onClick: (x: number, y: number) => void) => void} */
export function bindPointer(view, onClick) {
  const { canvas, camera } = view;
  /** @type {{x: number, y: number, travelled: number} | null} */
  let drag = null;
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { x: event.clientX, y: event.clientY, travelled: 0 };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return;
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    drag = { x: event.clientX, y: event.clientY, travelled: drag.travelled + Math.hypot(dx, dy) };
    if (event.buttons === 1 && !event.shiftKey) {
      camera.turn(-dx * RADIANS_PER_PIXEL, -dy * RADIANS_PER_PIXEL);
    } else {
      const [{ right, up }, size] = [camera.pose(), camera.pixelSize(canvas.clientHeight)];
      camera.shift(add(add([0, 0, 0], right, -dx * size), up, dy * size));
    }
    view.redraw();
  };
  canvas.onpointercancel = () => (drag = null);
  canvas.onpointerup = (event) => {
    if (drag && drag.travelled < CLICK_SLACK && event.button === 0) onClick(event.offsetX, event.offsetY);
    drag = null;
  };
  canvas.ondblclick = (event) => {
    const surface = view.surfaceAt(event.offsetX, event.offsetY);
    if (surface) camera.glideTo(surface.at, camera.range);
    view.redraw();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    const factor = Math.exp(Math.max(-0.3, Math.min(0.3, event.deltaY * (event.deltaMode ? 0.05 : 0.0015))));
    if (camera.flies) camera.shift(add([0, 0, 0], camera.pose().forward, (1 - factor) * camera.range));
    else camera.range = Math.max(24 * view.scene.inch, camera.range * factor);
    view.redraw();
  };
}

/** @type {(view: View, onEscape: () => void) => void} */
export function bindKeys(view, onEscape) {
  /** @type {Set<string>} */
  const held = new Set();
  let [isFast, isMoving] = [false, false];
  /** @type {(before: number) => void} */
  const move = (before) => {
    const [{ camera }, now] = [view, performance.now()];
    const { right, forward } = camera.pose();
    const ahead = camera.flies ? forward : [-right[1], right[0], 0];
    const speed = (camera.flies ? 600 * view.scene.inch : 0.6 * camera.range) * (isFast ? 3 : 1);
    const stride = (speed * Math.min(now - before, 100)) / 1000;
    for (const [sideways, onward, upward] of [...held].map((key) => KEY_MOVES[key])) {
      camera.shift(add(add([0, 0, upward * stride], right, sideways * stride), ahead, onward * stride));
    }
    view.redraw();
    isMoving = held.size > 0;
    if (isMoving) requestAnimationFrame(() => move(now));
  };
  onkeydown = (event) => {
    isFast = event.shiftKey;
    if (event.key === "Escape") onEscape();
    const isTyping = event.target instanceof HTMLInputElement && ["text", "search"].includes(event.target.type);
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "/") byId("search").focus();
    else if (event.code in KEY_MOVES) held.add(event.code);
    else return;
    event.preventDefault();
    if (!isMoving) move(performance.now());
  };
  onkeyup = (event) => {
    isFast = event.shiftKey;
    held.delete(event.code);
  };
  onblur = () => held.clear();
}
