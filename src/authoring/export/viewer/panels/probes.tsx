// The Route and Sight tools: two ends, answered by the real router.
import { signal, useState, type Vector3 } from "libraries";
import type { Edit, Key, Leg, Vec3 } from "../protocol";
import { describeOwner, hull, indices, labelOf, moveColour, restOf, scene } from "../scene/current";
import { fromMap, inches, inchesOrMetres, raised, roundTo, showLength, showPoint, toMap } from "../scene/units";
import { isEditable } from "../server/connection";
import { query } from "../server/requests";
import { save } from "../server/saving";
import { changedGates } from "../state/display";
import { sentence } from "../state/messages";
import { ends } from "../state/selection";
import { LINKS } from "../tools/commands";
import { isAloft } from "../tools/placing";
import { focus } from "../view/camera";
import { DASHES, GOLD, MARK_COLOURS, Marks, RED, WHITE } from "../view/marks";
import { Action, Entry, Field, List, Panel, Primary, Toggle, splitList } from "./controls";
import { useAnswer, useMarks } from "./hooks";

/** Inches above a floor at which sight starts and a flyer flies. */
const EYE_HEIGHT = 64;

const keys = signal("");
const mayFly = signal(false);

interface End {
  at: Vector3;
  eye: Vector3;
  label: string;
  node?: number;
  key?: Key;
}

/** An end whose node has been deleted is left out. */
const currentEnds = (): End[] =>
  ends.value.flatMap((end): End | [] => {
    if (typeof end !== "number") return { at: end, eye: raised(end, inches(EYE_HEIGHT)), label: showPoint(end) };
    const node = indices.value.get(end);
    if (node === undefined) return [];
    const lift = isAloft(scene.value.nodes[node].kind) ? 0 : inches(EYE_HEIGHT);
    return { at: restOf(node), eye: raised(restOf(node), lift), label: labelOf(node), node, key: end };
  });

function useProbe<Answer extends object>(picked: End[], request: () => object) {
  const gates = changedGates.value.map(([gate, state]) => ({
    op: "set",
    gate,
    open: state === "open",
    locked: state === "locked",
  }));
  return useAnswer(picked.length === 2 ? [...gates, request()] : null, query<Answer>);
}

const pinned = (points: Vector3[]): Marks =>
  points.reduce((marks, at, i) => marks.pin(at, i ? "goal" : "start", WHITE), new Marks());

function Prompt({ picked, error }: { picked: End[]; error?: string }) {
  if (picked.length < 2)
    return (
      <p>
        {picked.length
          ? `From ${picked[0].label}. Now pick the other end.`
          : "Click a floor or a node to start from, or find one with /."}
      </p>
    );
  return error ? (
    <p class="verdict bad">{sentence(error)}</p>
  ) : (
    <p>
      From {picked[0].label} to {picked[1].label}
    </p>
  );
}

interface RouteAnswer {
  legs: (Leg & { node: number | null; gates: string[] })[];
  length: number;
  cost: number;
  why: string | null;
  breaks_at: Vec3 | null;
}

type Expectation = Extract<Edit, { op: "expect" }>;

function Expect({ expectation, length }: { expectation: Expectation; length: number }) {
  const [limit, setLimit] = useState("");
  const maxLength = expectation.arrives && limit ? Number(limit) : undefined;
  return (
    <div class="fields">
      {expectation.arrives && (
        <Field
          label="At most"
          isNumber
          value={limit}
          placeholder={`any length; now ${showLength(length)}`}
          onChange={setLimit}
        />
      )}
      <div class="chips">
        <Primary
          label={expectation.arrives ? "Expect this route" : "Expect no route"}
          onClick={() => save([{ ...expectation, maxLength }])}
        />
        <Action command={LINKS.swap} label="Swap" />
      </div>
    </div>
  );
}

export function RoutePanel() {
  const [picked, { name, moves }] = [currentEnds(), hull.value];
  // The route is asked between the very points that an expectation would hold. Rounding up keeps one out of its floor.
  const step = inchesOrMetres(0.1, 0.001);
  const point = ({ at, eye }: End) =>
    toMap(raised(moves.includes("walk") ? at : eye, 0.4 * step)).map((axis) => roundTo(axis, step)) as Vec3;
  const traveller = {
    hull: name,
    keys: splitList(keys.value),
    moves: mayFly.value ? [...new Set([...moves, "fly"])] : undefined,
  };
  const { answer, error } = useProbe<RouteAnswer>(picked, () => {
    const [from, to] = picked.map((end) => end.node ?? point(end));
    return { op: "route", from, to, explain: true, ...traveller };
  });
  const marks = pinned(picked.map(({ at }) => at)).route(answer?.legs ?? []);
  useMarks(answer?.breaks_at ? marks.pin(fromMap(answer.breaks_at), "breaks here", RED) : marks);

  const expectation = (): Expectation => {
    const [from, to] = picked.map((end) => end.key ?? point(end));
    // An expectation has no closed gates. A route passes one, as it does an open gate.
    const gates = (areLocked: boolean) =>
      changedGates.value.filter(([, state]) => (state === "locked") === areLocked).map(([gate]) => gate);
    return { op: "expect", from, to, arrives: !answer?.why, open: gates(false), shut: gates(true), ...traveller };
  };
  const row = ({ move, to, node, gates }: RouteAnswer["legs"][number]) => (
    <Entry
      title={`${move} to ${node === null || !(node in scene.value.nodes) ? showPoint(fromMap(to)) : labelOf(node)}`}
      detail={gates.length ? `through ${gates.join(" and ")}` : ""}
      colour={moveColour(move)}
      onClick={() => focus(fromMap(to))}
    />
  );
  return (
    <Panel title={answer ? `${answer.why ? "No route" : "Route"} for ${name}` : "Route"}>
      <Prompt picked={picked} error={error} />
      {answer && <div>{answer.why ?? `${showLength(answer.length)} long, cost ${showLength(answer.cost)}`}</div>}
      <Field label="Keys" value={keys.value} placeholder="split by commas" onChange={(text) => (keys.value = text)} />
      <Toggle label="May fly" flag={mayFly} />
      {answer && isEditable.value && <Expect expectation={expectation()} length={answer.length} />}
      <List title="Legs" items={answer?.legs ?? []} row={row} />
    </Panel>
  );
}

interface Hit {
  solid: string;
  source: string | null;
  at: Vec3;
}

export function SightPanel() {
  const [picked, { solids, gates }] = [currentEnds(), scene.value];
  const [from, to] = picked.map(({ eye }) => eye);
  const { answer, error } = useProbe<{ hits: Hit[] }>(picked, () => ({
    op: "sight",
    from: toMap(from),
    to: toMap(to),
  }));
  const [hits, marks] = [answer?.hits ?? [], pinned(picked.map(({ eye }) => eye))];
  if (answer) marks.line([from, hits.length ? fromMap(hits[0].at) : to], GOLD);
  if (hits.length) marks.line([fromMap(hits[0].at), to], RED, DASHES);
  for (const { solid, at } of hits) marks.pin(fromMap(at), solid, RED);
  for (let owner = 0; hits.length && owner < solids.length + gates.length; owner++) {
    const [name, source] = describeOwner(owner);
    if (hits.some((hit) => hit.solid === name && (owner < gates.length || hit.source === source))) marks.blame(owner);
  }
  useMarks(marks);
  const row = ({ solid, source, at }: Hit) => (
    <Entry
      title={solid}
      detail={source ?? "a shut gate"}
      colour={MARK_COLOURS[RED]}
      onClick={() => focus(fromMap(at))}
    />
  );
  return (
    <Panel title={answer ? `Sight is ${hits.length ? "blocked" : "clear"}` : "Line of sight"}>
      <Prompt picked={picked} error={error} />
      {answer && <p>At eye height above each floor.</p>}
      <List title="In the way" items={hits} row={row} />
    </Panel>
  );
}
