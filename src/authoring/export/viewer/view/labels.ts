// Rings and names, drawn flat over the 3D view.
import { Vector3, computed } from "libraries";
import { hull, scene } from "../scene/current";
import { graphSlice, showsNames } from "../state/display";
import { canvas, projector } from "./camera";
import { MARK_COLOURS, overlay } from "./marks";

const MAX_NAMES = 40;

const named = computed(() => {
  const [{ rests, unusable }, slice] = [hull.value, graphSlice.value];
  return scene.value.nodes.flatMap(({ name, made }, node) => {
    if (name === null || made || node in unusable || rests[3 * node + 2] > slice) return [];
    return { name, at: new Vector3().fromArray(rests, 3 * node), isNumbered: /node\d+$/.test(name) };
  });
});

/** All that the labels show, for an effect to follow. */
export const labels = computed(() => ({ pins: overlay.value.pins, names: showsNames.value ? named.value : [] }));

/** Draws the pins, and then the nearest names that do not overlap. */
export function drawLabels(pen: CanvasRenderingContext2D): void {
  const [project, { clientWidth: width, clientHeight: height }] = [projector(), canvas];
  const inView = <Item extends { at: Vector3 }>(items: Item[]) =>
    items
      .map((item) => ({ item, place: project(item.at.clone()) }))
      .filter(({ place: { x, y, z } }) => z < 1 && x > 0 && x < width && y > 0 && y < height);
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", lineJoin: "round" });

  const taken: number[][] = [];
  const write = ({ x, y }: Vector3, text: string, colour: string) => {
    const right = x + pen.measureText(text).width + 16;
    if (taken.some((box) => x < box[2] && right > box[0] && Math.abs(y - box[1]) < 15)) return;
    taken.push([x, y, right]);
    Object.assign(pen, { fillStyle: colour, strokeStyle: "#11151bd0", lineWidth: 3.5 });
    pen.strokeText(text, x + 10, y - 9);
    pen.fillText(text, x + 10, y - 9);
  };
  for (const { item, place } of inView(labels.value.pins)) {
    Object.assign(pen, { strokeStyle: MARK_COLOURS[item.colour], lineWidth: 2.5 });
    pen.beginPath();
    pen.arc(place.x, place.y, 9, 0, 2 * Math.PI);
    pen.stroke();
    if (item.text) write(place, item.text, "#fff");
  }
  const names = inView(labels.value.names);
  // Names made from an editor's ids say little, so they show only when few nodes are in view.
  const telling = names.length > MAX_NAMES ? names.filter(({ item }) => !item.isNumbered) : names;
  for (const { item, place } of telling.sort((a, b) => a.place.z - b.place.z).slice(0, MAX_NAMES)) {
    write(place, item.name, "#dfe6ef");
  }
}
