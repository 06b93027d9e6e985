// The panels for a gate, an entity and a point of the level.
import { Box3, Vector3 } from "libraries";
import { describeOwner, hull, labelOf, level, linksWhere, restOf, scene, type Link } from "../scene/current";
import { counted, showPoint } from "../scene/units";
import { isEditable } from "../server/connection";
import { GATE_STATES, gateState, startingState, tryGate, type GateState } from "../state/display";
import { inspect, type Surface } from "../state/selection";
import { goToNode } from "../tools/clicking";
import { saveDraft } from "../tools/draft";
import { NEW_NODES, newNodeOn } from "../tools/placing";
import { focus } from "../view/camera";
import { DASHES, Marks, WHITE, boxOf } from "../view/marks";
import { Entry, List, Panel, Primary } from "./controls";
import { useMarks } from "./hooks";
import { Verdict, usePreview } from "./preview";

const linksThrough = (gate: number): Link[] => linksWhere((_from, _to, id) => hull.value.linkGates[id]?.includes(gate));

export function goToGate(gate: number): void {
  const [{ gates }, { owners, vertices }, box] = [scene.value, level.value, new Box3()];
  owners.forEach((owner, vertex) => owner === gate && box.expandByPoint(new Vector3().fromArray(vertices, 3 * vertex)));
  if (box.isEmpty()) box.setFromPoints(linksThrough(gate).flatMap(({ from, to }) => [from, to].map(restOf)));
  inspect({ type: "gate", name: gates[gate].name });
  if (!box.isEmpty()) focus(box.getCenter(new Vector3()));
}

export function GateChoice({ gate }: { gate: number }) {
  const state = gateState(gate);
  return (
    <select
      class={state}
      aria-label={`State of ${scene.value.gates[gate].name}`}
      value={state}
      onChange={(event) => tryGate(gate, event.currentTarget.value as GateState)}
    >
      {GATE_STATES.map((each) => (
        <option>{each}</option>
      ))}
    </select>
  );
}

export function GatePanel({ gate }: { gate: number }) {
  const [{ name, kind }, links] = [scene.value.gates[gate], linksThrough(gate)];
  useMarks(links.reduce((marks, { from, to }) => marks.line([from, to].map(restOf), WHITE, DASHES), new Marks()));
  return (
    <Panel title={name}>
      <p>
        A {kind} that starts {startingState(gate)}. It is on {counted(links.length, "link")} of {hull.value.name}.
      </p>
      <p>A route passes a closed gate at its cost, and a locked one only with a key.</p>
    </Panel>
  );
}

export function goToEntity(entity: number): void {
  const { name, corners } = scene.value.entities[entity];
  inspect({ type: "entity", name });
  focus(boxOf(corners).getCenter(new Vector3()));
}

export function EntityPanel({ entity }: { entity: number }) {
  const [{ entities, moves }, { linkEntities, entityNotes }] = [scene.value, hull.value];
  const { name, kind, summary, source, corners } = entities[entity];
  const links = linksWhere((_from, _to, id) => linkEntities[id] === entity);
  useMarks(new Marks().pin(boxOf(corners).getCenter(new Vector3()), name, WHITE).box(boxOf(corners), WHITE));
  const row = ({ from, to, move }: Link) => (
    <Entry
      title={`${moves[move].name} from ${labelOf(from)} to ${labelOf(to)}`}
      colour={moves[move].colour}
      onClick={() => goToNode(to)}
    />
  );
  return (
    <Panel title={name}>
      <p>{[`${kind} ${summary}`, source].filter(Boolean).join(" · ")}</p>
      {!links.length && (
        <p>
          {hull.value.name} {entityNotes[entity]}
        </p>
      )}
      <List title="Links" items={links} row={row} />
    </Panel>
  );
}

function NodeOffer({ surface }: { surface: Surface }) {
  const draft = newNodeOn(surface, NEW_NODES[0]);
  const asked = usePreview(draft);
  return (
    <>
      <Verdict {...asked} />
      {asked.answer?.nodes[0].rest && <Primary label="Add a node here" onClick={() => saveDraft(draft)} />}
    </>
  );
}

export function SurfacePanel({ surface }: { surface: Surface }) {
  const [name, source] = describeOwner(surface.owner);
  useMarks(new Marks().pin(surface.at, "", WHITE));
  const offer = () => {
    if (surface.inside !== null) return <div>This point is inside the solid, so no node can go here.</div>;
    if (isEditable.value) return <NodeOffer key={showPoint(surface.at)} surface={surface} />;
    return surface.normal.z > 0.7 ? (
      <code>Ground(at: {showPoint(surface.at)}),</code>
    ) : (
      <div>This is too steep for a node.</div>
    );
  };
  return (
    <Panel title={name}>
      <p>{[showPoint(surface.at), source].filter(Boolean).join(" · ")}</p>
      {offer()}
    </Panel>
  );
}
