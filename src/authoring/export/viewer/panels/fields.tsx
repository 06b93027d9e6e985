// The fields of the selected nodes. A change applies to all of them.
import type { GraphNode, NodeFields, Vec3 } from "../protocol";
import { hasFacing, scene } from "../scene/current";
import { roundTo } from "../scene/units";
import { save } from "../server/saving";
import { NODES } from "../tools/commands";
import { Action, Field, Tick, splitList } from "./controls";

/** The kinds of hint that the map uses. */
export const hintKinds = (): string[] => [...new Set(scene.value.nodes.flatMap(({ hint }) => hint?.kind ?? []))];

export function Fields({ nodes }: { nodes: GraphNode[] }) {
  const [first, isOne] = [nodes[0], nodes.length === 1];
  const common = <Value,>(read: (node: GraphNode) => Value) =>
    nodes.every((node) => read(node) === read(first)) ? read(first) : undefined;
  const setEach = (fields: (node: GraphNode, index: number) => NodeFields) =>
    save(async () => {
      // An earlier field may have changed the nodes since this panel was drawn.
      const now = new Map(scene.value.nodes.map((node) => [node.key, node]));
      return nodes.map((node, index) => ({ op: "set", node: node.key, ...fields(now.get(node.key) ?? node, index) }));
    });
  const set = (fields: NodeFields) => setEach(() => fields);
  return (
    <div class="fields">
      <Field
        label="Name"
        value={isOne ? (first.name ?? "") : ""}
        placeholder={isOne ? "none" : "numbered from 1"}
        onChange={(name) => setEach((_, index) => ({ name: isOne || !name ? name : `${name}${index + 1}` }))}
      />
      <div class="axes">
        {["X", "Y", "Z"].map((label, axis) => (
          <Field
            label={label}
            isNumber
            value={common(({ at }) => roundTo(at[axis], 0.0001))}
            onChange={(text) => setEach(({ at }) => ({ at: at.with(axis, Number(text)) as Vec3 }))}
          />
        ))}
      </div>
      {nodes.every(hasFacing) && (
        <Field
          label="Yaw"
          isNumber
          value={common(({ yaw }) => roundTo(yaw, 0.01))}
          onChange={(yaw) => set({ yaw: Number(yaw) })}
        />
      )}
      {nodes.every(({ hint }) => hint) && (
        <>
          <Field
            label="Kind"
            value={common(({ hint }) => hint?.kind)}
            suggestions={hintKinds()}
            onChange={(kind) => set({ hint: { kind } })}
          />
          <Field
            label="View"
            isNumber
            value={common(({ hint }) => hint?.fov)}
            onChange={(fov) => set({ hint: { fov: Number(fov) } })}
          />
          <Field
            label="Group"
            value={common(({ hint }) => hint?.group ?? "")}
            onChange={(group) => set({ hint: { group } })}
          />
        </>
      )}
      <Field
        label="Tags"
        value={common(({ tags }) => tags.join(", "))}
        onChange={(tags) => set({ tags: splitList(tags) })}
      />
      <div class="chips">
        {nodes.every(({ kind }) => kind === "ground") && (
          <Tick
            label="Falls to the floor"
            checked={common(({ settle }) => settle)}
            onChange={(settle) => set({ settle })}
          />
        )}
        {nodes.every(({ hint }) => hint) && (
          <>
            <Tick
              label="Enabled"
              checked={common(({ hint }) => hint?.enabled)}
              onChange={(enabled) => set({ hint: { enabled } })}
            />
            <Tick
              label="Linked"
              checked={common(({ linked }) => linked)}
              onChange={(linked) => set({ hint: { linked } })}
            />
          </>
        )}
      </div>
      <div class="chips">
        <Action command={NODES.move} />
        <Action command={NODES.duplicate} />
        {!isOne && <Action command={NODES.merge} label="Merge" />}
        <Action command={NODES.delete} />
      </div>
    </div>
  );
}
