/** @import { Vec3 } from "./vectors.js" */
/** @import { BatchKind, Scene } from "./scene.js" */
/** @import { Frame } from "./renderer.js" */
import { Camera } from "./camera.js";
import { byId, input } from "./dom.js";
import { MARK_COLOURS, Marks, channels } from "./marks.js";
import { Renderer } from "./renderer.js";
import { add, boundsOf, distance, mix, pointAt, raise } from "./vectors.js";

const MAX_NAMES = 40;
/** Pixels. */
const PICK_RADIUS = 11;

/** The 3D view: one scene and one hull, drawn again only when something changes. */
export class View {
  camera = new Camera();
  canvas = /** @type {HTMLCanvasElement} */ (byId("level"));
  renderer = new Renderer(this.canvas);
  marks = new Marks();
  /** A bit for each move whose links are not drawn. */
  hiddenMoves = 0;
  /** The kinds of volume that are not drawn. @type {Set<string>} */
  hiddenVolumes = new Set();
  /** The gates that the user has opened or shut, by name. @type {Map<string, boolean>} */
  gateStates = new Map();
  slice = Infinity;
  /** The slice height that hides only what is above every ground node. */
  topSlice = Infinity;
  /** @type {number[]} */
  named = [];
  levelBounds = boundsOf(new Float32Array());
  nodeBounds = this.levelBounds;
  pending = false;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.hull = scene.hulls[0];
    this.show(scene);
    [this.camera.target, this.camera.range] = this.overview();
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  /** Keeps the camera, the hull and any slice that the user chose. @param {Scene} scene */
  show(scene) {
    this.scene = scene;
    this.renderer.setLevel(scene.level);
    this.named = [...scene.nodes.keys()].filter((node) => scene.nodes[node].name !== null);
    this.setHull(this.hull.name);
    const floors = scene.hulls.flatMap((hull) => [hull.covered, hull.uncovered]).filter((corners) => corners.length);
    const floorCorners = floors.flatMap(boundsOf);
    const shown = new Float32Array([...this.hull.rests, ...floorCorners.flat()]);
    this.nodeBounds = boundsOf(shown.length ? shown : scene.level.vertices);
    this.levelBounds = scene.level.vertices.length ? boundsOf(scene.level.vertices) : this.nodeBounds;
    const grounded = scene.nodes
      .flatMap((node, id) => (node.kind === "air" ? [] : [this.hull.rests[3 * id + 2]]))
      .concat(floorCorners.map((corner) => corner[2]));
    const highest = grounded.length ? grounded.reduce((a, b) => Math.max(a, b)) : this.nodeBounds[1][2];
    const wasAtTop = this.slice === this.topSlice;
    this.topSlice = highest + 60 * scene.inch;
    if (wasAtTop) this.slice = this.topSlice;
    this.setMarks(new Marks());
  }

  /** @param {string} name */
  setHull(name) {
    const { scene } = this;
    const hull = (this.hull = scene.hulls.find((each) => each.name === name) ?? scene.hulls[0]);
    const own = scene.findings.filter(
      (finding) => finding.severity !== "note" && (!finding.hulls.length || finding.hulls.includes(hull.name)),
    );
    const flagged = new Set(own.flatMap((finding) => finding.nodes));
    const looks = scene.nodes.flatMap((node, id) => {
      const usable = !(id in hull.unusable);
      return [...channels(usable ? node.colour : "#7d8898"), flagged.has(id) ? 255 : usable ? 128 : 0];
    });
    this.renderer.setNodes(hull.rests, new Uint8Array(looks));
    this.renderer.setStrokes("links", hull.strokeEnds, hull.strokeStyles);
    this.renderer.setStrokes("facings", ...new Marks().facings(scene, hull).entities(scene).arrays());
    this.renderer.setStrokes("detours", ...new Marks().detours(scene, hull).arrays());
    this.renderer.setFloor("covered", hull.covered);
    this.renderer.setFloor("uncovered", hull.uncovered);
    this.redraw();
  }

  /** @param {Marks} marks */
  setMarks(marks) {
    this.marks = marks;
    this.renderer.setStrokes("overlay", ...marks.arrays());
    this.redraw();
  }

  /** @param {number} gate */
  isOpen(gate) {
    return this.gateStates.get(this.scene.gates[gate].name) ?? this.scene.gates[gate].open;
  }

  /** @returns {[Vec3, number]} the target and the range that show every node */
  overview() {
    const [low, high] = this.nodeBounds;
    const narrowness = Math.max(1, (1.3 * this.canvas.clientHeight) / this.canvas.clientWidth);
    return [
      add(mix(low, high, 0.5), [0, 0, low[2] - high[2]], 0.4),
      (1.15 * distance(low, high) + 200 * this.scene.inch) * narrowness,
    ];
  }

  /** Brings a point into view, uncovering it if the slice hides it. @param {Vec3} at */
  focus(at) {
    if (at[2] > this.graphSlice()) this.slice = this.topSlice;
    this.camera.glideTo(at, Math.min(this.camera.range, 800 * this.scene.inch));
    this.redraw();
  }

  /** The node drawn at a pixel, if any. @type {(x: number, y: number) => number | null} */
  nodeAt(x, y) {
    const project = this.projector();
    let [best, least] = [/** @type {number | null} */ (null), PICK_RADIUS];
    for (let node = 0; node < this.scene.nodes.length; node++) {
      const at = pointAt(this.hull.rests, node);
      const [nodeX, nodeY, depth] = project(at);
      const gap = Math.hypot(nodeX - x, nodeY - y);
      if (depth > 0 && gap < least && at[2] <= this.graphSlice()) [best, least] = [node, gap];
    }
    return best;
  }

  /** @type {(x: number, y: number) => {at: Vec3, solid: number} | null} */
  surfaceAt(x, y) {
    return this.renderer.pick(this.frame(), x, y, this.canvas.clientWidth, this.canvas.clientHeight);
  }

  /** @returns {(at: Vec3) => Vec3} from a mark's position to its pixel and depth */
  projector() {
    const project = this.camera.projector(this.canvas.clientWidth, this.canvas.clientHeight);
    return (at) => project(raise(at, 3 * this.scene.inch));
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      if (this.camera.advance()) this.redraw();
      this.draw();
    });
  }

  draw() {
    const labels = /** @type {HTMLCanvasElement} */ (byId("labels"));
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    for (const canvas of [this.canvas, labels]) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    }
    this.renderer.draw(this.frame());
    this.drawLabels(/** @type {CanvasRenderingContext2D} */ (labels.getContext("2d")));
  }

  /** Air nodes over the top slice stay in view until the user cuts lower. @private */
  graphSlice() {
    return this.slice < this.topSlice ? this.slice : Infinity;
  }

  /** @private @returns {Frame} */
  frame() {
    const { camera, scene } = this;
    const { eye } = camera.pose();
    const near = camera.flies ? 4 * scene.inch : camera.range / 20;
    const far =
      Math.max(...[...this.levelBounds, ...this.nodeBounds].map((corner) => distance(eye, corner))) +
      distance(...this.levelBounds) +
      camera.range;
    const colours = Array.from({ length: 12 }, (_, move) => scene.moves[move]?.colour ?? "#000000").concat(
      MARK_COLOURS,
    );
    const [roofs, clips] = [input("roofs").checked, input("clips").checked];
    return {
      view: camera.matrix(this.canvas.clientWidth / this.canvas.clientHeight, near, far),
      eye,
      inch: scene.inch,
      slice: roofs ? this.graphSlice() : this.slice,
      graphSlice: this.graphSlice(),
      heights: [this.nodeBounds[0][2] - 128 * scene.inch, this.topSlice],
      // The palette is made for a white background, so brighten it for the dark one.
      palette: colours.flatMap(channels).map((channel) => Math.min(1, (1.22 * channel) / 255)),
      hidden: this.hiddenMoves,
      linkOpacity: this.marks.styles.length ? 0.55 : 0.9,
      blamed: this.marks.blamed,
      xray: input("xray").checked,
      floor: input("floor").checked,
      paint: (kind) =>
        kind.roof && !roofs ? null : kind.clip && kind.gate === null && !clips ? null : this.paint(kind),
    };
  }

  /** @private @type {(kind: BatchKind) => number[] | null} */
  paint(kind) {
    if (kind.volume !== null) {
      const tint = channels(this.scene.level.volumes[kind.volume][1]).map((channel) => channel / 255);
      const isFloor = kind.gate !== null && this.isOpen(kind.gate);
      const opacity = kind.volume === "water" ? 0.4 : 0.2;
      return this.hiddenVolumes.has(kind.volume) ? null : isFloor ? [...tint, 0.55, 1] : [...tint, 0.85, opacity];
    }
    if (kind.gate === null) return kind.clip ? [0.75, 0.6, 1, 0.6, 0.14] : [0, 0, 0, 0, 1];
    return this.isOpen(kind.gate) ? [0.3, 0.9, 0.8, 0.8, 0.22] : [0.95, 0.25, 0.2, 0.6, kind.clip ? 0.35 : 0.85];
  }

  /** Draws pins, then the nearest names that do not overlap. @private @param {CanvasRenderingContext2D} pen */
  drawLabels(pen) {
    const [project, { clientWidth: width, clientHeight: height }] = [this.projector(), this.canvas];
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", lineJoin: "round" });
    /** @type {number[][]} */
    const taken = [];
    /** @type {(place: Vec3, text: string, colour: string) => void} */
    const write = ([x, y], text, colour) => {
      const right = x + pen.measureText(text).width + 16;
      if (taken.some((box) => x < box[2] && right > box[0] && Math.abs(y - box[1]) < 15)) return;
      taken.push([x, y, right]);
      Object.assign(pen, { fillStyle: colour, strokeStyle: "#11151bd0", lineWidth: 3.5 });
      pen.strokeText(text, x + 10, y - 9);
      pen.fillText(text, x + 10, y - 9);
    };
    const isShown = (/** @type {Vec3} */ [x, y, depth]) => depth > 0 && x > 0 && x < width && y > 0 && y < height;
    for (const { at, text, colour } of this.marks.pins) {
      const place = project(at);
      if (!isShown(place)) continue;
      Object.assign(pen, { strokeStyle: MARK_COLOURS[colour - 12], lineWidth: 2.5 });
      pen.beginPath();
      pen.arc(place[0], place[1], 9, 0, 2 * Math.PI);
      pen.stroke();
      write(place, text, "#fff");
    }
    if (!input("names").checked) return;
    const candidates = this.named.filter(
      (node) =>
        !this.scene.nodes[node].made &&
        this.hull.rests[3 * node + 2] <= this.graphSlice() &&
        !(node in this.hull.unusable),
    );
    const places = candidates
      .map((node) => ({ node, place: project(pointAt(this.hull.rests, node)) }))
      .filter(({ place }) => isShown(place));
    // Names made from an editor's ids say little, so they show only when few nodes are in view.
    const telling =
      places.length > MAX_NAMES
        ? places.filter(({ node }) => !/node\d+$/.test(this.scene.nodes[node].name ?? ""))
        : places;
    for (const { node, place } of telling.sort((a, b) => a.place[2] - b.place[2]).slice(0, MAX_NAMES)) {
      write(place, this.scene.nodes[node].name ?? "", "#dfe6ef");
    }
  }
}
