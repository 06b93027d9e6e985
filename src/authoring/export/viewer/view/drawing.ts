// Draws a frame when something has changed, and at no other time.
import { Stage, Vector2, WebGLRenderer } from "libraries";
import { graphBounds } from "../scene/current";
import { inches } from "../scene/units";
import { camera, canvas, flies, framing, isGliding, lookAt, orbit, prepareCamera } from "./camera";
import { graphMeshes } from "./graph";
import { handleMeshes } from "./handles";
import { drawLabels, labels } from "./labels";
import { levelMeshes } from "./level";
import { shared } from "./materials";

export interface Drawing {
  renderer: WebGLRenderer;
  draw(): void;
  redraw(): void;
  isStill(): boolean;
}

export function startDrawing(): Drawing {
  const context = canvas.getContext("webgl2");
  if (!context) throw new Error("This browser has no WebGL 2, which the viewer needs.");
  const renderer = new WebGLRenderer({ canvas, context, alpha: true });
  // Layers are drawn in the order in which they are added.
  renderer.sortObjects = false;
  const flat = document.getElementById("labels") as HTMLCanvasElement;
  const stage = new Stage();
  let isPending = false;

  function draw() {
    const size = new Vector2(canvas.clientWidth, canvas.clientHeight).multiplyScalar(devicePixelRatio).round();
    if (!size.equals(shared.viewport.value)) {
      renderer.setSize(size.x, size.y, false);
      Object.assign(flat, { width: size.x, height: size.y });
    }
    prepareCamera();
    shared.view.value.extractRotation(camera.matrixWorldInverse).premultiply(camera.projectionMatrix);
    shared.eye.value.copy(camera.position);
    shared.viewport.value.copy(size);
    shared.inch.value = inches(1);
    shared.pixel.value = devicePixelRatio;
    renderer.render(stage, camera);
    drawLabels(flat.getContext("2d") as CanvasRenderingContext2D);
  }

  function redraw() {
    if (isPending) return;
    isPending = true;
    requestAnimationFrame(() => {
      draw();
      isPending = false;
      if (isGliding()) redraw();
    });
  }

  stage.add(levelMeshes(redraw), graphMeshes(redraw), handleMeshes(redraw));
  lookAt(...framing(graphBounds.value));
  labels.subscribe(redraw);
  flies.subscribe(redraw);
  orbit.addEventListener("change", redraw);
  canvas.addEventListener("webglcontextrestored", redraw);
  new ResizeObserver(redraw).observe(canvas);
  return { renderer, draw, redraw, isStill: () => !isPending };
}
