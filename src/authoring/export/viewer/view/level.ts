// The level's meshes: one for each batch of triangles that are drawn alike.
import {
  BackSide,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  FrontSide,
  Group,
  Mesh,
  computed,
  effect,
  type RawShaderMaterial,
} from "libraries";
import type { BatchKind } from "../protocol";
import { graphBounds, level } from "../scene/current";
import { inches } from "../scene/units";
import { automaticSlice, gateState, hiddenVolumes, levelSlice, roofsFrom, showsClips } from "../state/display";
import { overlay } from "./marks";
import { FAR, channels, finite, material } from "./materials";

/** A colour, how much of it to mix in, and an opacity. */
type Paint = number[];

const CUT_FACE: Paint = [0.09, 0.11, 0.14, 1, 1];
const GATE_PAINTS = { open: [0.3, 0.9, 0.8, 0.8], closed: [0.95, 0.7, 0.15, 0.6], locked: [0.95, 0.25, 0.2, 0.6] };
/** The length of `blamed` in the shader. */
const MAX_BLAMED = 8;

/** Null if the batch is hidden. */
export function paintOf({ gate, volume, clip, roof }: BatchKind): Paint | null {
  if (roof && levelSlice.value <= roofsFrom.value) return null;
  if (volume !== null) {
    if (hiddenVolumes.value.includes(volume)) return null;
    const tint = channels(level.value.volumes[volume][1]);
    const isFloor = gate !== null && gateState(gate) === "open";
    return isFloor ? [...tint, 0.55, 1] : [...tint, 0.85, volume === "water" ? 0.4 : 0.2];
  }
  if (gate !== null) return [...GATE_PAINTS[gateState(gate)], gateState(gate) === "open" ? 0.22 : clip ? 0.35 : 0.85];
  if (clip) return showsClips.value ? [0.75, 0.6, 1, 0.6, 0.14] : null;
  return [0, 0, 0, 0, 1];
}

export const isOpaque = (paint: Paint | null): boolean => paint?.[4] === 1;

const uniforms = { slice: { value: FAR }, heights: { value: [0, 1] }, blamed: { value: [-1] } };
const lowestRoof = { value: -FAR };
const materials = new Map<string, RawShaderMaterial>();

function materialOf(paint: Paint, { closed, roof }: BatchKind): RawShaderMaterial {
  const id = String([paint, closed, roof]);
  if (!materials.has(id)) {
    const own = {
      tint: { value: paint.slice(0, 4) },
      opacity: { value: paint[4] },
      lowest: roof ? lowestRoof : { value: -FAR },
    };
    const options = {
      transparent: !isOpaque(paint),
      depthWrite: isOpaque(paint),
      side: closed ? FrontSide : DoubleSide,
    };
    // Only a slice shows a solid's inside. Painting it flat, and ahead of the floor that it touches, caps the cut.
    const cut = { side: BackSide, polygonOffset: true, polygonOffsetFactor: -0.25, polygonOffsetUnits: -32 };
    materials.set(id, material("solid", { ...uniforms, ...own }, { ...options, ...(paint === CUT_FACE && cut) }));
  }
  return materials.get(id) as RawShaderMaterial;
}

const batches = computed(() => {
  const { vertices, owners, indices, batches } = level.value;
  const [position, owner] = [new BufferAttribute(vertices, 3), new BufferAttribute(owners, 1)];
  return batches.map(({ first, count, kind }) => {
    const geometry = new BufferGeometry().setAttribute("position", position).setAttribute("owner", owner);
    return { kind, geometry: geometry.setIndex(new BufferAttribute(indices.subarray(first, first + count), 1)) };
  });
});

export function levelMeshes(redraw: () => void): Group {
  const group = new Group();
  effect(() => {
    const own = batches.value;
    return () => own.forEach(({ geometry }) => geometry.dispose());
  });
  effect(() => {
    group.clear();
    for (const { kind, geometry } of batches.value) {
      const paint = paintOf(kind);
      for (const each of !paint ? [] : kind.closed && isOpaque(paint) ? [paint, CUT_FACE] : [paint]) {
        group.add(Object.assign(new Mesh(geometry, materialOf(each, kind)), { frustumCulled: false }));
      }
    }
    redraw();
  });
  effect(() => {
    uniforms.slice.value = finite(levelSlice.value);
    uniforms.heights.value = [graphBounds.value.min.z - inches(128), automaticSlice.value];
    uniforms.blamed.value = Array.from({ length: MAX_BLAMED }, (_, i) => overlay.value.blamed[i] ?? -1);
    lowestRoof.value = finite(roofsFrom.value);
    redraw();
  });
  return group;
}
