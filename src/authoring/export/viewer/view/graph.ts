// The layers over the level: the painted floor, links, marks and nodes. Each is one draw call.
import {
  BufferAttribute,
  BufferGeometry,
  GreaterDepth,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  Points,
  effect,
} from "libraries";
import { hasFacing, hull, moveIndex, restOf, scene } from "../scene/current";
import { fromMap, inches } from "../scene/units";
import { graphSlice, hiddenMoves, showsFloor, showsXray } from "../state/display";
import { DASHES, GOLD, MARK_COLOURS, Marks, boxOf, overlay } from "./marks";
import { FAR, channels, finite, material } from "./materials";
import type { SHADERS } from "./shaders";

/** The opacity of what is seen through the level. */
const XRAY = 0.22;

// Two triangles of line, then an arrowhead. That is long and notched, so that its tip is plain at any size.
const LINE = [0, -1, 0, 1, -1, 0, 1, 1, 0, 0, 1, 0];
const ARROWHEAD = [1, 0, 1, -1, 0.62, 1, -0.5, 0, 1, -1, -0.62, 1];
const STROKE_TRIANGLES = [0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7];

function strokes(ends: Float32Array, styles: Uint32Array): BufferGeometry {
  const [geometry, pairs] = [new InstancedBufferGeometry(), new InstancedInterleavedBuffer(ends, 6)];
  geometry.instanceCount = styles.length / 2;
  return geometry
    .setIndex(STROKE_TRIANGLES)
    .setAttribute("position", new BufferAttribute(new Float32Array([...LINE, ...ARROWHEAD]), 3))
    .setAttribute("from", new InterleavedBufferAttribute(pairs, 3, 0))
    .setAttribute("to", new InterleavedBufferAttribute(pairs, 3, 3))
    .setAttribute("style", new InstancedBufferAttribute(styles, 2));
}

const strokesOf = ({ ends, styles }: Pick<Marks, "ends" | "styles">) =>
  strokes(new Float32Array(ends), new Uint32Array(styles));
const points = (positions: Float32Array) =>
  new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));

function nodes(): BufferGeometry {
  const [{ nodes, findings }, { name, rests, unusable }] = [scene.value, hull.value];
  const own = findings.filter(({ severity, hulls }) => severity !== "note" && (!hulls.length || hulls.includes(name)));
  const flagged = new Set(own.flatMap((finding) => finding.nodes));
  const looks = nodes.flatMap(({ colour }, node) => {
    const isUsable = !(node in unusable);
    return [...channels(isUsable ? colour : "#7d8898"), flagged.has(node) ? 1 : isUsable ? 0.5 : 0];
  });
  return points(rests).setAttribute("look", new BufferAttribute(new Float32Array(looks), 4));
}

/** Each node's facing, and a box round each entity that is not drawn as a volume. */
function fixtures(): Marks {
  const marks = new Marks();
  scene.value.nodes.forEach((node, index) => hasFacing(node) && marks.facing(restOf(index), node.yaw, node.hint?.fov));
  for (const { kind, corners } of scene.value.entities) {
    if (["teleporter", "jump pad", "lift"].includes(kind)) continue;
    const box = boxOf(corners);
    marks.box(
      box.expandByScalar(box.min.equals(box.max) ? inches(6) : 0),
      kind === "ladder" ? moveIndex("climb") : GOLD,
    );
  }
  return marks;
}

const detours = (): Marks =>
  (hull.value.coverage?.detours ?? []).reduce(
    (marks, { way }) => marks.line(way.map(fromMap), GOLD, DASHES),
    new Marks(),
  );

interface Layer {
  program: keyof typeof SHADERS;
  geometry: () => BufferGeometry;
  /** Its uniforms, given 1 for the plain pass or `XRAY` for the other. */
  uniforms: (strength: number) => Record<string, unknown>;
  isShown?: () => boolean;
}

/** The palette is made for a white background, so it is brightened for the dark one. */
const palette = (): number[] =>
  Array.from({ length: 16 }, (_, index) => scene.value.moves[index]?.colour ?? MARK_COLOURS[index] ?? "#000000")
    .flatMap(channels)
    .map((channel) => Math.min(1, 1.22 * channel));

const floor = (part: "covered" | "uncovered", tone: number[], opacity: number): Layer => ({
  program: "floor",
  geometry: () => points(hull.value[part]),
  uniforms: (strength) => ({ tone, opacity: opacity * strength }),
  isShown: () => showsFloor.value,
});

const thin = (strength: number) => ({
  palette: palette(),
  hidden: 0,
  width: 1.6,
  opacity: strength * (overlay.value.styles.length ? 0.55 : 0.9),
});
const thick = (strength: number) => ({
  palette: palette(),
  hidden: 0,
  width: 3.2,
  opacity: Math.sqrt(strength),
  slice: FAR,
});

const LAYERS: Layer[] = [
  floor("covered", [0.35, 0.78, 0.85], 0.2),
  floor("uncovered", [1, 0.3, 0.25], 0.7),
  {
    program: "stroke",
    geometry: () => strokes(hull.value.strokeEnds, hull.value.strokeStyles),
    uniforms: (strength) => ({
      ...thin(strength),
      hidden: hiddenMoves.value.reduce((bits, move) => bits | (1 << move), 0),
    }),
  },
  { program: "stroke", geometry: () => strokesOf(fixtures()), uniforms: thin },
  { program: "stroke", geometry: () => strokesOf(detours()), uniforms: thick, isShown: () => showsFloor.value },
  { program: "stroke", geometry: () => strokesOf(overlay.value), uniforms: thick },
  { program: "node", geometry: nodes, uniforms: (strength) => ({ opacity: Math.sqrt(strength) }) },
];

export function graphMeshes(redraw: () => void): Group {
  const [behind, inFront] = [new Group(), new Group()];
  for (const { program, geometry, uniforms, isShown } of LAYERS) {
    const objects = [behind, inFront].map((pass) => {
      const paint = material(program, {}, pass === behind ? { depthFunc: GreaterDepth } : {});
      const object = program === "node" ? new Points(undefined, paint) : new Mesh(undefined, paint);
      pass.add(Object.assign(object, { frustumCulled: false }));
      effect(() => {
        const values = { slice: finite(graphSlice.value), ...uniforms(pass === behind ? XRAY : 1) };
        for (const [name, value] of Object.entries(values)) (paint.uniforms[name] ??= { value }).value = value;
        object.visible = (isShown?.() ?? true) && (pass === inFront || showsXray.value);
        redraw();
      });
      return object;
    });
    effect(() => {
      const made = geometry();
      for (const object of objects) object.geometry = made;
      redraw();
      return () => made.dispose();
    });
  }
  return new Group().add(behind, inFront);
}
