/** @import { Inspector } from "./inspect.js" */
/** @import { View } from "./view.js" */
import { byId, element, entry, input, tinted } from "./dom.js";
import { listCoverage } from "./floor.js";
import { MARK_COLOURS } from "./marks.js";
import { nodeLabel, showLength } from "./scene.js";

/** The most rows in one list. Search reaches the rest. */
const MAX_ROWS = 300;
const MAX_MATCHES = 12;

/** The controls on the left. */
export class Sidebar {
  /**
   * @param {View} view
   * @param {Inspector} inspector
   * @param {() => void} onChange Called when the hull or a gate changes.
   */
  constructor(view, inspector, onChange) {
    this.view = view;
    this.inspector = inspector;
    this.onChange = onChange;
    input("hull").onchange = () => {
      this.setHull(input("hull").value);
      onChange();
    };
    input("slice").oninput = () => {
      view.slice =
        input("slice").valueAsNumber >= view.topSlice - view.scene.inch ? view.topSlice : input("slice").valueAsNumber;
      this.showSlice();
      view.redraw();
    };
    for (const id of ["roofs", "clips", "names", "xray", "floor"]) input(id).onchange = () => view.redraw();
    input("search").oninput = () => this.search();
    input("search").onkeydown = (event) => {
      if (event.key === "Enter") byId("matches").querySelector("button")?.click();
    };
    // Moving the camera to an item can raise the slice.
    document.addEventListener("click", () => this.showSlice());
    this.fill();
  }

  fill() {
    const { scene } = this.view;
    document.title = `${scene.title} · nodegraph`;
    byId("title").textContent = scene.title;
    const size = (/** @type {number} */ length) => showLength(scene, length);
    byId("hull").replaceChildren(
      ...scene.hulls.map((hull) =>
        element("option", { value: hull.name }, `${hull.name}, ${size(hull.width)} × ${size(hull.height)}`),
      ),
    );
    this.setHull(this.view.hull.name);
    this.showSlice();
    this.showVolumes();
    this.search();
    this.list("findings", scene.findings, (finding) =>
      entry(finding.code, finding.message, MARK_COLOURS[finding.severity === "error" ? 1 : 0], () => {
        if (finding.hulls.length && !finding.hulls.includes(this.view.hull.name)) this.setHull(finding.hulls[0]);
        this.inspector.finding(finding);
      }),
    );
    byId("entity-section").hidden = !scene.entities.length;
    this.list("entities", scene.entities, (_, index) => this.entityRow(index));
    this.list("gates", scene.gates, (gate, index) => {
      const toggle = element("input", {
        type: "checkbox",
        checked: this.view.isOpen(index),
        ariaLabel: `${gate.name} is open`,
      });
      toggle.onchange = () => {
        // A gate that is set back to the map's state is no longer overridden.
        if (toggle.checked === gate.open) this.view.gateStates.delete(gate.name);
        else this.view.gateStates.set(gate.name, toggle.checked);
        this.view.redraw();
        this.onChange();
      };
      return element(
        "div",
        { className: "row" },
        toggle,
        entry(gate.name, "", "transparent", () => this.inspector.gate(index)),
      );
    });
  }

  /** @private @param {number} index */
  entityRow(index) {
    const { name, kind, colour } = this.view.scene.entities[index];
    return entry(name, kind, colour, () => this.inspector.goToEntity(index));
  }

  /** @private @param {string} name */
  setHull(name) {
    const { view } = this;
    view.setHull(name);
    const { scene, hull } = view;
    input("hull").value = hull.name;
    listCoverage(view);
    byId("counts").textContent =
      `${scene.nodes.length.toLocaleString()} nodes · ${(hull.links.length / 4).toLocaleString()} links`;
    const counts = scene.moves.map(() => 0);
    for (let i = 2; i < hull.links.length; i += 4) counts[hull.links[i]]++;
    const keys = scene.moves.map((move, index) => {
      const toggle = element("input", { type: "checkbox", checked: !(view.hiddenMoves & (1 << index)) });
      toggle.onchange = () => {
        view.hiddenMoves ^= 1 << index;
        view.redraw();
      };
      return tinted(
        element("label", {}, toggle, ` ${move.name} `, element("small", {}, counts[index].toLocaleString())),
        move.colour,
      );
    });
    byId("legend").replaceChildren(...keys.filter((_, index) => counts[index]));
  }

  /** @private */
  showVolumes() {
    const { view } = this;
    const keys = Object.entries(view.scene.level.volumes).map(([kind, [name, colour]]) => {
      const toggle = element("input", { type: "checkbox", checked: !view.hiddenVolumes.has(kind) });
      toggle.onchange = () => {
        if (!view.hiddenVolumes.delete(kind)) view.hiddenVolumes.add(kind);
        view.redraw();
      };
      return tinted(element("label", {}, toggle, ` ${name}`), colour);
    });
    byId("volumes").replaceChildren(...keys);
  }

  /** @private */
  showSlice() {
    const { scene, slice, topSlice, nodeBounds } = this.view;
    Object.assign(input("slice"), { min: nodeBounds[0][2] + scene.inch, max: topSlice, value: slice });
    byId("height").textContent = showLength(scene, scene.inch === 1 ? Math.round(slice) : slice);
  }

  /** @private */
  search() {
    const { scene, named } = this.view;
    const wanted = input("search").value.trim().toLowerCase();
    const id = /^#?\d+$/.test(wanted) ? Number(wanted.replace("#", "")) : -1;
    const matches = (/** @type {string} */ name) => wanted !== "" && name.toLowerCase().includes(wanted);
    const nodes = (id in scene.nodes ? [id] : []).concat(named.filter((node) => matches(nodeLabel(scene, node))));
    const found = [
      ...nodes.map((node) => {
        const [name, { colour }] = [nodeLabel(scene, node), scene.nodes[node]];
        return { name, row: () => entry(name, "", colour, () => this.inspector.goToNode(node)) };
      }),
      ...scene.gates
        .map(({ name }, gate) => ({
          name,
          row: () => entry(name, "", MARK_COLOURS[1], () => this.inspector.gate(gate)),
        }))
        .concat(scene.entities.map(({ name }, index) => ({ name, row: () => this.entityRow(index) })))
        .filter(({ name }) => matches(name)),
    ];
    const rows = found
      .sort((a, b) => a.name.length - b.name.length)
      .slice(0, MAX_MATCHES)
      .map(({ row }) => row());
    byId("matches").replaceChildren(...(rows.length || !wanted ? rows : [element("p", {}, "Nothing has that name")]));
  }

  /**
   * @private
   * @template Item
   * @param {string} id
   * @param {Item[]} items
   * @param {(item: Item, index: number) => HTMLElement} row
   */
  list(id, items, row) {
    const rest = items.length > MAX_ROWS ? `and ${items.length - MAX_ROWS} more` : items.length ? "" : "None";
    byId(id).replaceChildren(...items.slice(0, MAX_ROWS).map(row), ...(rest ? [element("p", {}, rest)] : []));
  }
}
