/** @import { Hull, Scene } from "./scene.js" */
/** @import { View } from "./view.js" */
import { byId, element, entry, showDetails } from "./dom.js";
import { ARROW, MARK_COLOURS, Marks, RED, WHITE } from "./marks.js";
import { fromMap, nodeLabel, showLength, showPoint } from "./scene.js";

/** The most holes, and the most detours, in the list. All are painted. */
const MAX_FAULTS = 50;

/** @type {(scene: Scene, area: number) => string} */
const showArea = (scene, area) =>
  scene.inch === 1 ? `${Math.round(area).toLocaleString()} sq in` : `${showLength(scene, area)} sq m`;

/** Lists the holes and the detours of the hull in view, if they were measured. @param {View} view */
export function listCoverage(view) {
  const { scene, hull } = view;
  const { coverage } = hull;
  byId("coverage").hidden = !coverage;
  if (!coverage) return;
  byId("share").textContent = `${Math.floor(coverage.share * 1000) / 10}% of ${showArea(scene, coverage.area)}`;

  const holes = coverage.holes.slice(0, MAX_FAULTS).map((hole) => {
    const [at, title] = [fromMap(scene, hole.at), `hole of ${showArea(scene, hole.area)}`];
    return entry(title, showPoint(scene, at), MARK_COLOURS[1], () => {
      const line = element("code", {}, `Ground(at: ${showPoint(scene, at)}),`);
      showDetails(title, `${hull.name} can walk to no node from here.`, "A node in it:", line);
      view.setMarks(new Marks().pin(at, "", RED));
      view.focus(at);
    });
  });
  const detours = coverage.detours.slice(0, MAX_FAULTS).map(({ from, to, at, way, route, shortest }) => {
    const title = `${nodeLabel(scene, from)} to ${nodeLabel(scene, to)}`;
    const actual = route === null ? "no route" : `a route of ${showLength(scene, route)}`;
    const detail = `${actual}, where the floor allows ${showLength(scene, shortest)}`;
    return entry(title, detail, MARK_COLOURS[0], () => {
      showDetails(title, `There is ${detail}.`);
      const points = way.map((point) => fromMap(scene, point));
      view.setMarks(new Marks().line(points, WHITE, ARROW));
      view.focus(fromMap(scene, at));
    });
  });
  byId("faults").replaceChildren(...holes, ...detours);
}
