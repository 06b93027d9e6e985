/** @import { Vec3 } from "./vectors.js" */
/** @import { BatchKind, Level } from "./scene.js" */
import { SHADERS } from "./shaders.js";
import { add } from "./vectors.js";

/**
 * What one frame shows.
 * @typedef {object} Frame
 * @property {Float32Array} view
 * @property {Vec3} eye
 * @property {number} inch
 * @property {number} slice The height above which the level is cut away.
 * @property {number} graphSlice The same for the graph.
 * @property {number[]} heights The range over which floors go from dark to pale.
 * @property {number[]} palette Three numbers for each stroke colour.
 * @property {number} hidden A bit for each stroke colour that is not drawn.
 * @property {number} linkOpacity
 * @property {number[]} blamed Solids to paint red.
 * @property {boolean} xray
 * @property {boolean} floor Whether to paint the coverage.
 * @property {(kind: BatchKind) => number[] | null} paint A batch's tint and opacity, or null to leave it out.
 */

/** @typedef {{array: WebGLVertexArrayObject, buffers: WebGLBuffer[], count: number}} Geometry */

const CUT_FACE = [0.09, 0.11, 0.14, 1];
const XRAY_OPACITY = 0.22;
/** A colour and an opacity. */
const FLOOR_PAINTS = { covered: [0.35, 0.78, 0.85, 0.2], uncovered: [1, 0.3, 0.25, 0.7] };

/** Everything is uploaded once, so a frame costs a few draw calls however large the level is. */
export class Renderer {
  /** @type {Record<string, Geometry>} */
  geometry = {};
  /** @type {Level["batches"]} */
  batches = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("This browser has no WebGL 2, which the viewer needs.");
    this.gl = gl;
    this.programs = Object.fromEntries(Object.entries(SHADERS).map(([name, sources]) => [name, link(gl, sources)]));
    this.pickTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.pickTarget);
    for (const [format, attachment] of [
      [gl.RGBA32UI, gl.COLOR_ATTACHMENT0],
      [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT],
    ]) {
      const buffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, buffer);
    }
    gl.enable(gl.DEPTH_TEST);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {Level} level */
  setLevel(level) {
    const { gl } = this;
    this.replace("level", level.indices.length);
    this.upload("level", gl.ELEMENT_ARRAY_BUFFER, level.indices);
    this.upload("level", gl.ARRAY_BUFFER, level.vertices);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    this.upload("level", gl.ARRAY_BUFFER, level.owners);
    gl.vertexAttribIPointer(1, 1, gl.UNSIGNED_INT, 0, 0);
    this.batches = level.batches;
  }

  /** @type {(name: "links" | "facings" | "detours" | "overlay", ends: Float32Array, styles: Uint32Array) => void} */
  setStrokes(name, ends, styles) {
    const { gl } = this;
    this.replace(name, styles.length / 2);
    this.upload(name, gl.ARRAY_BUFFER, ends);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 24, 0);
    gl.vertexAttribPointer(1, 3, gl.FLOAT, false, 24, 12);
    this.upload(name, gl.ARRAY_BUFFER, styles);
    gl.vertexAttribIPointer(2, 2, gl.UNSIGNED_INT, 0, 0);
    gl.enableVertexAttribArray(2);
    for (const attribute of [0, 1, 2]) gl.vertexAttribDivisor(attribute, 1);
  }

  /** @type {(name: keyof FLOOR_PAINTS, corners: Float32Array) => void} */
  setFloor(name, corners) {
    const { gl } = this;
    this.replace(name, corners.length / 3);
    this.upload(name, gl.ARRAY_BUFFER, corners);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.disableVertexAttribArray(1);
  }

  /** @type {(positions: Float32Array, looks: Uint8Array) => void} */
  setNodes(positions, looks) {
    const { gl } = this;
    this.replace("nodes", positions.length / 3);
    this.upload("nodes", gl.ARRAY_BUFFER, positions);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    this.upload("nodes", gl.ARRAY_BUFFER, looks);
    gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, 0, 0);
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { gl } = this;
    this.begin(null, gl.canvas.width, gl.canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.drawLevel(frame, "solid", (opacity) => opacity === 1);
    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.drawLevel(frame, "solid", (opacity) => opacity < 1);
    if (frame.xray) this.drawGraph(frame, gl.GREATER, XRAY_OPACITY);
    this.drawGraph(frame, gl.LEQUAL, 1);
  }

  /** The solid under a pixel, and the point that is hit. @type {(frame: Frame, x: number, y: number, width: number, height: number) => {at: Vec3, solid: number} | null} */
  pick(frame, x, y, width, height) {
    const { gl } = this;
    // Stretch the view until that one pixel fills the target.
    const view = frame.view.slice();
    for (let column = 0; column < 16; column += 4) {
      view[column] = view[column] * width - view[column + 3] * (2 * x - width);
      view[column + 1] = view[column + 1] * height - view[column + 3] * (height - 2 * y);
    }
    this.begin(this.pickTarget, 1, 1);
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.drawLevel({ ...frame, view }, "pick", (opacity) => opacity === 1);
    const found = new Uint32Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, found);
    return found[3] ? { at: add(frame.eye, [...new Float32Array(found.buffer)]), solid: found[3] - 1 } : null;
  }

  /** @private @type {(target: WebGLFramebuffer | null, width: number, height: number) => void} */
  begin(target, width, height) {
    const { gl } = this;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.disable(gl.BLEND);
    gl.depthMask(true);
    gl.depthFunc(gl.LEQUAL);
  }

  /** @private @type {(frame: Frame, program: string, wanted: (opacity: number) => boolean) => void} */
  drawLevel(frame, program, wanted) {
    const { gl } = this;
    const uniform = this.use(program, "level", frame, frame.slice);
    gl.uniform2fv(uniform("heights"), frame.heights);
    gl.uniform1iv(
      uniform("blamed"),
      Array.from({ length: 8 }, (_, i) => frame.blamed[i] ?? -1),
    );
    for (const { first, count, kind } of this.batches) {
      const paint = frame.paint(kind);
      if (!paint || !wanted(paint[4])) continue;
      gl.uniform1f(uniform("opacity"), paint[4]);
      gl.uniform4fv(uniform("tint"), paint.slice(0, 4));
      if (kind.closed) gl.enable(gl.CULL_FACE);
      gl.cullFace(gl.BACK);
      gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, 4 * first);
      if (kind.closed && paint[4] === 1) {
        // Only a slice shows a solid's inside. Painting it flat, and ahead of the floor that it touches, caps the cut.
        gl.uniform4fv(uniform("tint"), CUT_FACE);
        gl.cullFace(gl.FRONT);
        gl.enable(gl.POLYGON_OFFSET_FILL);
        gl.polygonOffset(-0.25, -32);
        gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, 4 * first);
        gl.disable(gl.POLYGON_OFFSET_FILL);
      }
      gl.disable(gl.CULL_FACE);
    }
  }

  /** @private @type {(frame: Frame, depthTest: number, opacity: number) => void} */
  drawGraph(frame, depthTest, opacity) {
    const { gl } = this;
    gl.depthFunc(depthTest);
    for (const [name, paint] of frame.floor ? Object.entries(FLOOR_PAINTS) : []) {
      const uniform = this.use("floor", name, frame, frame.graphSlice);
      gl.uniform3fv(uniform("tone"), paint.slice(0, 3));
      gl.uniform1f(uniform("opacity"), paint[3] * opacity);
      gl.drawArrays(gl.TRIANGLES, 0, this.geometry[name].count);
    }
    for (const name of ["links", "facings", ...(frame.floor ? ["detours"] : []), "overlay"]) {
      const isOverlay = name === "overlay" || name === "detours";
      const uniform = this.use("stroke", name, frame, isOverlay ? Infinity : frame.graphSlice);
      gl.uniform3fv(uniform("palette"), frame.palette);
      gl.uniform1i(uniform("hidden"), name === "links" ? frame.hidden : 0);
      gl.uniform1f(uniform("width"), isOverlay ? 4 : 1.6);
      gl.uniform1f(uniform("opacity"), isOverlay ? Math.sqrt(opacity) : opacity * frame.linkOpacity);
      gl.drawArraysInstanced(gl.TRIANGLES, 0, 9, this.geometry[name].count);
    }
    gl.uniform1f(this.use("node", "nodes", frame, frame.graphSlice)("opacity"), Math.sqrt(opacity));
    gl.drawArrays(gl.POINTS, 0, this.geometry.nodes.count);
  }

  /** @private @type {(name: string, geometry: string, frame: Frame, slice: number) => (uniform: string) => WebGLUniformLocation | null} */
  use(name, geometry, frame, slice) {
    const { gl } = this;
    const { program, uniforms } = this.programs[name];
    const uniform = (/** @type {string} */ key) => (uniforms[key] ??= gl.getUniformLocation(program, key));
    gl.useProgram(program);
    gl.bindVertexArray(this.geometry[geometry].array);
    gl.uniformMatrix4fv(uniform("view"), false, frame.view);
    gl.uniform3fv(uniform("eye"), frame.eye);
    gl.uniform2f(uniform("viewport"), gl.canvas.width, gl.canvas.height);
    gl.uniform1f(uniform("slice"), Math.min(slice, 1e30));
    gl.uniform1f(uniform("inch"), frame.inch);
    gl.uniform1f(uniform("pixel"), devicePixelRatio);
    return uniform;
  }

  /** @private @type {(name: string, count: number) => void} */
  replace(name, count) {
    const { gl } = this;
    const old = this.geometry[name];
    old?.buffers.forEach((buffer) => gl.deleteBuffer(buffer));
    gl.deleteVertexArray(old?.array ?? null);
    this.geometry[name] = { array: gl.createVertexArray(), buffers: [], count };
    gl.bindVertexArray(this.geometry[name].array);
    gl.enableVertexAttribArray(0);
    gl.enableVertexAttribArray(1);
  }

  /** @private @type {(name: string, target: number, data: ArrayBufferView) => void} */
  upload(name, target, data) {
    const buffer = this.gl.createBuffer();
    this.geometry[name].buffers.push(buffer);
    this.gl.bindBuffer(target, buffer);
    this.gl.bufferData(target, data, this.gl.STATIC_DRAW);
  }
}

/** @type {(gl: WebGL2RenderingContext, sources: string[]) => {program: WebGLProgram, uniforms: Record<string, WebGLUniformLocation | null>}} */
function link(gl, sources) {
  const program = gl.createProgram();
  for (const [index, type] of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].entries()) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, sources[index]);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(String(gl.getShaderInfoLog(shader)));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(String(gl.getProgramInfoLog(program)));
  return { program, uniforms: {} };
}
