/** @import { Vec3 } from "./vectors.js" */
/** @import { Finding } from "./scene.js" */
/** @import { View } from "./view.js" */
import { byId, element, entry, section, showDetails } from "./dom.js";
import { ARROW, DASHES, MARK_COLOURS, Marks, RED, WHITE } from "./marks.js";
import { fromMap, nodeLabel, showLength, showPoint } from "./scene.js";
import { boundsOf, mix, pointAt } from "./vectors.js";

/** Fills the details panel for what the user picked, and marks it in the view. */
export class Inspector {
  /** Shows the same thing again, for another hull or a new graph. */
  refresh = () => {};

  /** @param {View} view */
  constructor(view) {
    this.view = view;
  }

  clear() {
    this.refresh = () => {};
    byId("details").hidden = true;
    this.view.setMarks(new Marks());
  }

  /** @param {number} node */
  goToNode(node) {
    this.node(node);
    this.view.focus(pointAt(this.view.hull.rests, node));
  }

  /** @param {number} node */
  node(node) {
    const { scene, hull } = this.view;
    const [at, label, { summary, source }] = [pointAt(hull.rests, node), nodeLabel(scene, node), scene.nodes[node]];
    const marks = new Marks().pin(at, label, WHITE);
    const costs = new Float32Array(hull.links.buffer, hull.links.byteOffset, hull.links.length);
    /** @type {HTMLElement[][]} */
    const [leaving, entering] = [[], []];
    const targets = new Set();
    for (const isLeaving of [true, false]) {
      for (let i = 0; i < hull.links.length; i += 4) {
        if (hull.links[isLeaving ? i : i + 1] !== node) continue;
        const [other, move] = [hull.links[isLeaving ? i + 1 : i], hull.links[i + 2]];
        if (!isLeaving && targets.has(`${other} ${move}`)) continue;
        targets.add(`${other} ${move}`);
        const gates = (hull.linkGates[i / 4] ?? []).map((gate) => `, through ${scene.gates[gate].name}`).join("");
        const entity = scene.entities[hull.linkEntities[i / 4]];
        const by = entity ? `, by the ${entity.kind} ${entity.name}` : "";
        const text = `${scene.moves[move].name} ${isLeaving ? "to" : "from"} ${nodeLabel(scene, other)} · ${showLength(scene, costs[i + 3])}${by}${gates}`;
        const accident = scene.entities[hull.linkAccidents[i / 4]];
        const note = accident ? `Not used while the ${accident.kind} ${accident.name} is on` : "";
        (isLeaving ? leaving : entering).push(entry(text, note, scene.moves[move].colour, () => this.goToNode(other)));
        if (isLeaving && !accident) marks.line([at, pointAt(hull.rests, other)], move, gates ? DASHES : 0);
      }
    }
    const refused = hull.misses[node].map(([other, move, why, stop]) => {
      const [end, title] = [pointAt(hull.rests, other), `${move} to ${nodeLabel(scene, other)}`];
      marks.line([at, stop ? fromMap(scene, stop) : end], RED, DASHES);
      return entry(title, why.replace(/^refused: /, ""), MARK_COLOURS[1], () =>
        this.spot(stop ? fromMap(scene, stop) : mix(at, end, 0.5), title, at),
      );
    });
    const rest =
      node in hull.unusable
        ? `${hull.name} cannot use it: ${hull.unusable[node]}`
        : `${hull.name} rests at ${showPoint(scene, at)}`;
    const lists = [
      ...section("Refused neighbours", refused),
      ...section("Links", leaving),
      ...section("One way in", entering),
    ];
    showDetails(label, [summary, `id ${node}`, source].filter(Boolean).join(" · "), rest, ...lists);
    this.view.setMarks(marks);
    this.refresh = () => {
      const same = this.view.scene.nodes.findIndex((_, id) => nodeLabel(this.view.scene, id) === label);
      if (same < 0) this.clear();
      else this.node(same);
    };
  }

  /** @type {(at: Vec3, solid: number) => void} */
  surface(at, solid) {
    const { scene } = this.view;
    const { solids } = scene.level;
    const [name, source] = solids[solid] ?? [scene.gates[solid - solids.length].name, "a platform"];
    showDetails(name, source ?? "", "A node here:", element("code", {}, `Ground(at: ${showPoint(scene, at)}),`));
    this.view.setMarks(new Marks().pin(at, "", WHITE));
    this.refresh = () => this.clear();
  }

  /** @param {Finding} finding */
  finding(finding) {
    const { scene, hull } = this.view;
    const members = finding.nodes
      .slice(0, 50)
      .map((node) => entry(nodeLabel(scene, node), "", scene.nodes[node].colour, () => this.goToNode(node)));
    const source = finding.line ? `${finding.file}:${finding.line}` : finding.file;
    showDetails(
      finding.code,
      element("div", {}, finding.message),
      source,
      finding.help ?? "",
      ...section("Nodes", members),
    );
    if (finding.at)
      this.spot(
        fromMap(scene, finding.at),
        finding.code,
        finding.nodes.length ? pointAt(hull.rests, finding.nodes[0]) : null,
      );
    this.refresh = () => this.clear();
  }

  /** @param {number} gate */
  gate(gate) {
    const { scene, hull } = this.view;
    const { level, gates } = scene;
    const linked = Object.keys(hull.linkGates)
      .map(Number)
      .filter((link) => hull.linkGates[link].includes(gate));
    const ends = linked.map((link) => [0, 1].map((end) => pointAt(hull.rests, hull.links[4 * link + end])));
    const corners = level.vertices.filter((_, i) => level.owners[Math.floor(i / 3)] === level.solids.length + gate);
    const points = corners.length ? corners : new Float32Array(ends.flat(2));
    const { name, kind, open, locked } = gates[gate];
    showDetails(
      name,
      `A ${kind} that starts ${open ? "open" : locked ? "shut and locked" : "closed, not locked"}`,
      `${linked.length} links of ${hull.name} pass it`,
    );
    this.view.setMarks(ends.reduce((marks, line) => marks.line(line, WHITE, DASHES), new Marks()));
    if (points.length) this.view.focus(mix(...boundsOf(points), 0.5));
    this.refresh = () => this.clear();
  }

  /** @param {number} index */
  goToEntity(index) {
    this.entity(index);
    this.view.focus(mix(...this.view.scene.entities[index].corners, 0.5));
  }

  /** @param {number} index */
  entity(index) {
    const { scene, hull } = this.view;
    const { name, kind, summary, source, corners } = scene.entities[index];
    const marks = new Marks().pin(mix(...corners, 0.5), name, WHITE).outline(corners, WHITE);
    const own = Object.keys(hull.linkEntities)
      .map(Number)
      .filter((link) => hull.linkEntities[link] === index);
    const links = own.map((link) => {
      const [from, to, move] = hull.links.subarray(4 * link, 4 * link + 3);
      const text = `${scene.moves[move].name} from ${nodeLabel(scene, from)} to ${nodeLabel(scene, to)}`;
      return entry(text, "", scene.moves[move].colour, () => this.goToNode(to));
    });
    const note = links.length ? "" : `${hull.name} ${hull.entityNotes[index]}`;
    showDetails(name, [`${kind} ${summary}`, source].filter(Boolean).join(" · "), note, ...section("Links", links));
    this.view.setMarks(marks);
    this.refresh = () => {
      const same = this.view.scene.entities.findIndex((entity) => entity.name === name);
      if (same < 0) this.clear();
      else this.entity(same);
    };
  }

  /** Shows the hull where a move stops. @private @type {(at: Vec3, text: string, from: Vec3 | null) => void} */
  spot(at, text, from) {
    const marks = new Marks().pin(at, text, RED).box(at, this.view.hull, RED);
    this.view.setMarks(from ? marks.line([from, at], RED, ARROW | DASHES) : marks);
    this.view.focus(at);
  }
}
