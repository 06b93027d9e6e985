/** @import { Vec3 } from "./vectors.js" */
/** @import { Finding, Leg, Scene } from "./scene.js" */
/** @import { View } from "./view.js" */
import { byId, element, entry, input, section, showDetails } from "./dom.js";
import { DASHES, GOLD, MARK_COLOURS, Marks, RED, WHITE } from "./marks.js";
import { fromMap, moveIndex, nodeLabel, showLength, showPoint, toMap, unpackScene } from "./scene.js";
import { pointAt, raise } from "./vectors.js";

const POLL_MILLISECONDS = 300;
/** Inches above a clicked floor at which sight starts and a flyer flies. */
const EYE_HEIGHT = 64;

/** A clicked point, with the name of the node there, which outlives a recompile. @typedef {{at: Vec3, node: string | number | null}} Pick */

/** @type {(title: string, lines: string[]) => void} */
export function showErrors(title, lines) {
  byId("errors").replaceChildren(element("h3", {}, title), ...lines.map((line) => element("p", {}, line)));
  byId("errors").hidden = !lines.length;
}

/** Calls `onScene` with each graph that the server builds, and shows its errors between them. @param {(scene: Scene) => void} onScene */
export async function followServer(onScene) {
  let [generation, last] = [0, ""];
  for (;;) {
    const text = await fetch("/status").then(
      (response) => response.text(),
      () => "",
    );
    if (!text) {
      showErrors("The server has stopped", ["Run `nodegraph view --watch` again."]);
      [generation, last] = [0, ""];
    } else if (text !== last) {
      /** @type {{generation: number, errors: Finding[]}} */
      const status = JSON.parse(text);
      const lines = status.errors
        .filter((found) => found.severity === "error")
        .map((found) => `${found.file}:${found.line ?? 1}: ${found.message}${found.help ? ` (${found.help})` : ""}`);
      showErrors(status.generation ? "The map has errors. This is the last good graph." : "The map has errors.", lines);
      if (status.generation !== generation) onScene(await unpackScene(await (await fetch("/scene")).blob()));
      [generation, last] = [status.generation, text];
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

/** The route and sight tools: two clicks, answered by the real router. */
export class Probes {
  /** @type {Pick[]} */
  picks = [];
  /** Counts the requests, so that a late answer to an old request is dropped. */
  asked = 0;

  /** @param {View} view */
  constructor(view) {
    this.view = view;
  }

  /** @returns {string} */
  tool() {
    return /** @type {HTMLInputElement} */ (document.querySelector("[name=tool]:checked")).value;
  }

  /** @type {(x: number, y: number) => void} */
  click(x, y) {
    const { view } = this;
    const node = view.nodeAt(x, y);
    const at = node === null ? view.surfaceAt(x, y)?.at : pointAt(view.hull.rests, node);
    if (!at) return;
    this.picks = [
      ...(this.picks.length === 1 ? this.picks : []),
      { at, node: node === null ? null : (view.scene.nodes[node].name ?? node) },
    ];
    this.refresh();
  }

  async refresh() {
    const { view, picks } = this;
    const [tool, question] = [this.tool(), ++this.asked];
    if (tool === "inspect") return;
    for (const pick of picks) {
      const node = view.scene.nodes.findIndex((each, id) => (each.name ?? id) === pick.node);
      if (node >= 0) pick.at = pointAt(view.hull.rests, node);
    }
    if (picks.length < 2) {
      showDetails(
        tool === "route" ? "Route" : "Line of sight",
        picks.length ? "Now click the other end." : "Click a floor or a node to start from.",
      );
      return view.setMarks(this.pinned(picks.map((pick) => pick.at)));
    }
    const states = [...view.gateStates].map(([gate, open]) => ({ op: "set", gate, open, locked: true }));
    const body = [...states, tool === "route" ? this.routeRequest() : this.sightRequest()]
      .map((request) => JSON.stringify(request))
      .join("\n");
    const answers = await fetch("/query", { method: "POST", body }).then(
      (response) => response.json(),
      () => null,
    );
    const answer = answers?.at(-1);
    if (question !== this.asked || !answer) return;
    if (answer.error) showDetails("No answer", answer.error.message);
    else if (tool === "route") this.showRoute(answer);
    else this.showSight(answer);
  }

  /** @private @returns {Vec3[]} */
  eyes() {
    const { scene } = this.view;
    const isAloft = (/** @type {Pick} */ { node }) =>
      scene.nodes.some((each, id) => each.kind === "air" && (each.name ?? id) === node);
    return this.picks.map((pick) => raise(pick.at, isAloft(pick) ? 0 : EYE_HEIGHT * scene.inch));
  }

  /** @private @returns {object} */
  routeRequest() {
    const { scene, hull } = this.view;
    const points = hull.moves.includes("walk") ? this.picks.map((pick) => pick.at) : this.eyes();
    const [from, to] = this.picks.map((pick, i) => pick.node ?? toMap(scene, points[i]));
    const keys = input("keys")
      .value.split(",")
      .map((key) => key.trim())
      .filter(Boolean);
    return {
      op: "route",
      from,
      to,
      keys,
      hull: hull.name,
      explain: true,
      moves: input("flying").checked ? scene.moves.map((move) => move.name) : null,
    };
  }

  /** @private @returns {object} */
  sightRequest() {
    const [from, to] = this.eyes().map((at) => toMap(this.view.scene, at));
    return { op: "sight", from, to };
  }

  /** @private @type {(points: Vec3[]) => Marks} */
  pinned(points) {
    return points.reduce((marks, at, i) => marks.pin(at, i ? "goal" : "start", WHITE), new Marks());
  }

  /** @private @param {{legs: (Leg & {node: number | null, gates: string[]})[], length: number, cost: number, why: string | null, breaks_at: Vec3 | null}} answer */
  showRoute({ legs, length, cost, why, breaks_at }) {
    const { view } = this;
    const { scene, hull } = view;
    const marks = this.pinned(this.picks.map((pick) => pick.at)).route(scene, legs);
    const rows = legs.map((leg) => {
      const [end, colour] = [fromMap(scene, leg.to), scene.moves[moveIndex(scene, leg.move)].colour];
      const title = `${leg.move} to ${leg.node === null ? showPoint(scene, end) : nodeLabel(scene, leg.node)}`;
      return entry(title, leg.gates.length ? `through ${leg.gates.join(" and ")}` : "", colour, () => view.focus(end));
    });
    if (why) showDetails(`No route for ${hull.name}`, element("div", {}, why));
    else
      showDetails(
        `Route for ${hull.name}`,
        `${showLength(scene, length)} long, cost ${showLength(scene, cost)}`,
        ...section("Legs", rows),
      );
    view.setMarks(breaks_at ? marks.pin(fromMap(scene, breaks_at), "breaks here", RED) : marks);
  }

  /** @private @param {{hits: {solid: string, source: string | null, at: Vec3}[]}} answer */
  showSight({ hits }) {
    const { view } = this;
    const { level, gates } = view.scene;
    const [[from, to], places] = [this.eyes(), hits.map((hit) => fromMap(view.scene, hit.at))];
    const marks = this.pinned([from, to])
      .line([from, places[0] ?? to], GOLD)
      .line(places.length ? [places[0], to] : [], RED, DASHES);
    const owners = level.solids.concat(gates.map((gate) => [gate.name, null]));
    marks.blamed = [...owners.keys()].filter((owner) =>
      hits.some((hit) => hit.solid === owners[owner][0] && hit.source === owners[owner][1]),
    );
    hits.forEach((hit, i) => marks.pin(places[i], hit.solid, RED));
    const rows = hits.map((hit, i) =>
      entry(hit.solid, hit.source ?? "a shut gate", MARK_COLOURS[1], () => view.focus(places[i])),
    );
    showDetails(
      hits.length ? "Sight is blocked" : "Sight is clear",
      "At eye height above each floor.",
      ...section("In the way", rows),
    );
    view.setMarks(marks);
  }
}
