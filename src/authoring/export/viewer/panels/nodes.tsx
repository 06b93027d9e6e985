// The panels for one node, two nodes and many.
import { computed, useState } from "libraries";
import type { Override } from "../protocol";
import { hull, labelOf, linksWhere, restOf, scene, type Link } from "../scene/current";
import { counted, showLength, showPoint } from "../scene/units";
import { isEditable, isLive } from "../server/connection";
import { post } from "../server/requests";
import { sentence } from "../state/messages";
import { changeable, select, selection, tool } from "../state/selection";
import { goToNode } from "../tools/clicking";
import { LINKS } from "../tools/commands";
import { draft } from "../tools/draft";
import { linkIsForOneHull, linkIsOneWay, linkMove, overridesBetween, switchName } from "../tools/linking";
import { focus } from "../view/camera";
import { ARROW, DASHES, GOLD, MARK_COLOURS, Marks, RED, THIN, WHITE } from "../view/marks";
import { Action, Choice, Entry, Field, List, Panel, Toggle } from "./controls";
import { Fields } from "./fields";
import { useAnswer, useMarks } from "./hooks";
import { attemptsOf, colourOf, isStopped, markAttempt, reasonFor, storedAttempts, type Attempt } from "./unlinked";

const keyOf = (node: number) => scene.value.nodes[node].key;

function Shown({ marks }: { marks: Marks }) {
  useMarks(marks);
  return null;
}

const isDrafting = computed(() => draft.value !== null);
/** While nodes are dragged, their old lines would be taken for the new ones. */
const ShownAtRest = ({ marks }: { marks: Marks }) => (isDrafting.value ? null : <Shown marks={marks} />);

const SelectedFields = () =>
  isEditable.value && tool.value === "select" && changeable.value.length ? (
    <Fields key={String(selection.value)} nodes={changeable.value} />
  ) : null;

function useExplanation(from: number, to?: number) {
  const request = { hull: hull.value.name, from: keyOf(from), to: to === undefined ? to : keyOf(to) };
  const { answer, error } = useAnswer(isLive.value ? request : null, (asked) => post("explain", asked));
  return { remarks: error ? [error] : (answer?.remarks ?? []), attempts: attemptsOf(answer?.moves ?? []) };
}

function LinkRow({ link: { from, to, move, cost, id }, node }: { link: Link; node: number }) {
  const [{ gates, entities, moves }, { linkGates, linkEntities, linkAccidents }] = [scene.value, hull.value];
  const [other, entity, accident] = [
    from === node ? to : from,
    entities[linkEntities[id]],
    entities[linkAccidents[id]],
  ];
  const ways = [
    ...(entity ? [`by the ${entity.kind} ${entity.name}`] : []),
    ...(linkGates[id] ?? []).map((gate) => `through ${gates[gate].name}`),
  ];
  const title = `${moves[move].name} ${from === node ? "to" : "from"} ${labelOf(other)} · ${[showLength(cost), ...ways].join(", ")}`;
  const detail = accident && `Not used while the ${accident.kind} ${accident.name} is on`;
  return <Entry title={title} detail={detail} colour={moves[move].colour} onClick={() => goToNode(other)} />;
}

function OverrideRow({ kind, from, to, oneWay, by, gate, hulls, source }: Override) {
  const { gates, hulls: all } = scene.value;
  const title = [kind, by, labelOf(from), oneWay ? "→" : "↔", labelOf(to)].filter(Boolean).join(" ");
  const only =
    hulls.length && hulls.length < all.length ? `for ${hulls.map((index) => all[index].name).join(", ")}` : "";
  const detail = [gate !== null && `gate ${gates[gate].name}`, only, source].filter(Boolean).join(" · ");
  return (
    <Entry title={title} detail={detail} colour={MARK_COLOURS[WHITE]} onClick={() => select([from, to].map(keyOf))} />
  );
}

export function NodePanel({ node }: { node: number }) {
  const [{ summary, source, made }, { name, unusable, linkGates, linkAccidents }] = [
    scene.value.nodes[node],
    hull.value,
  ];
  const links = linksWhere((from, to) => from === node || to === node);
  const hasReverse = (link: Link) =>
    links.some(({ from, to, move }) => from === link.to && to === link.from && move === link.move);
  const [leaving, entering] = [
    links.filter(({ from }) => from === node),
    links.filter((link) => link.to === node && !hasReverse(link)),
  ];
  const missing = [...useExplanation(node).attempts, ...storedAttempts(node)].filter(
    ({ verdict }) => verdict !== "linked",
  );
  const otherEnd = ({ from, to }: Attempt) => (from === node ? to : from);
  const nameOf = (attempt: Attempt) =>
    `${attempt.move} ${attempt.from === node ? "to" : "from"} ${labelOf(otherEnd(attempt))}`;
  const [chosen, setChosen] = useState("");

  const marks = new Marks().pin(restOf(node), labelOf(node), WHITE);
  for (const link of [...leaving, ...entering].filter(({ id }) => !(id in linkAccidents))) {
    marks.line(
      [link.from, link.to].map(restOf),
      link.move,
      (hasReverse(link) ? 0 : ARROW) | (link.id in linkGates ? DASHES : 0),
    );
  }
  const shown = missing.find((attempt) => nameOf(attempt) === chosen);
  const explained =
    shown &&
    markAttempt(new Marks(), shown)
      .pin(restOf(node), labelOf(node), WHITE)
      .pin(restOf(otherEnd(shown)), labelOf(otherEnd(shown)), isStopped(shown) ? RED : GOLD);
  for (const { from, to, stop } of missing.filter(isStopped))
    marks.line([restOf(from), stop ?? restOf(to)], RED, DASHES | THIN);

  const missingRow = (attempt: Attempt) => {
    const show = () => {
      setChosen(attempt === shown ? "" : nameOf(attempt));
      focus(restOf(attempt.from), restOf(attempt.to));
    };
    return <Entry title={nameOf(attempt)} detail={reasonFor(attempt)} colour={colourOf(attempt)} onClick={show} />;
  };
  return (
    <Panel title={labelOf(node)}>
      <ShownAtRest marks={explained ?? marks} />
      <p>{[summary, `id ${node}`, source].filter(Boolean).join(" · ")}</p>
      <p>
        {node in unusable ? `${name} cannot use it: ${unusable[node]}` : `${name} rests at ${showPoint(restOf(node))}`}
      </p>
      {made && isEditable.value && <p>The compiler made this node for an entity. Change the entity to move it.</p>}
      {tool.value === "link" && <div>Now click the other end.</div>}
      <SelectedFields />
      <List
        title="Overrides"
        items={scene.value.overrides.filter(({ from, to }) => from === node || to === node)}
        row={OverrideRow}
      />
      <List title="Links" items={leaving} row={(link) => <LinkRow link={link} node={node} />} />
      <List title="One way in" items={entering} row={(link) => <LinkRow link={link} node={node} />} />
      <List title="Refused neighbours" items={missing.filter(isStopped)} row={missingRow} />
      <List title="Pruned neighbours" items={missing.filter((attempt) => !isStopped(attempt))} row={missingRow} />
    </Panel>
  );
}

function LinkEditor() {
  return (
    <div class="fields">
      <div class="chips">
        <Action command={LINKS.force} />
        <Action command={LINKS.forbid} />
        <Action command={LINKS.switch} />
        <Action command={LINKS.unlink} />
        <Action command={LINKS.swap} />
      </div>
      <div class="chips">
        <Toggle label="One way" flag={linkIsOneWay} />
        <Toggle label={`Only for ${hull.value.name}`} flag={linkIsForOneHull} />
      </div>
      <Choice
        label="Force a"
        value={linkMove.value}
        options={scene.value.moves.map(({ name }) => [name, name])}
        onChange={(move) => (linkMove.value = move)}
      />
      <Field
        label="Switch"
        value={switchName.value}
        placeholder="the gate's name"
        suggestions={scene.value.gates.map(({ name }) => name)}
        onChange={(name) => (switchName.value = name)}
      />
    </div>
  );
}

export function PairPanel({ pair }: { pair: number[] }) {
  const { remarks, attempts } = useExplanation(pair[0], pair[1]);
  if (!isLive.value) {
    const isOwn = (from: number, to: number) => pair.includes(from) && pair.includes(to);
    for (const { from, to, move, cost } of linksWhere(isOwn)) {
      const linked = { move: scene.value.moves[move].name, message: `linked, at a cost of ${showLength(cost)}` };
      attempts.push({ ...linked, from, to, verdict: "linked", stop: null, owner: null, path: [] });
    }
    attempts.push(...pair.flatMap(storedAttempts).filter(({ from, to }) => isOwn(from, to)));
  }
  const marks = pair.reduce((all, node) => all.pin(restOf(node), labelOf(node), WHITE), new Marks());
  const isLinked = (from: number) => attempts.some((attempt) => attempt.from === from && attempt.verdict === "linked");
  for (const attempt of attempts) {
    if (attempt.verdict === "linked" || !isLinked(attempt.from)) markAttempt(marks, attempt);
  }
  const row = (attempt: Attempt) => {
    const { move, from, to, stop } = attempt;
    const show = () => focus(...(stop ? [stop] : pair.map(restOf)));
    return (
      <Entry
        title={`${move} from ${labelOf(from)} to ${labelOf(to)}`}
        detail={reasonFor(attempt)}
        colour={colourOf(attempt)}
        onClick={show}
      />
    );
  };
  return (
    <Panel title={pair.map(labelOf).join(" and ")}>
      <ShownAtRest marks={marks} />
      <p>{showLength(restOf(pair[0]).distanceTo(restOf(pair[1])))} apart</p>
      {isEditable.value && <LinkEditor />}
      {remarks.map((remark) => (
        <div>{sentence(remark)}</div>
      ))}
      {!isLive.value && !attempts.length && (
        <div>They are not linked. This file explains only near neighbours, so ask `nodegraph explain` why.</div>
      )}
      <List title="Overrides" items={overridesBetween(pair)} row={OverrideRow} />
      <List title={`Moves for ${hull.value.name}`} items={attempts} row={row} />
      <SelectedFields />
    </Panel>
  );
}

export function GroupPanel({ nodes }: { nodes: number[] }) {
  const made = nodes.length - changeable.value.length;
  return (
    <Panel title={counted(nodes.length, "node")}>
      <ShownAtRest marks={nodes.reduce((marks, node) => marks.pin(restOf(node), "", WHITE), new Marks())} />
      {made > 0 && isEditable.value && (
        <p>The compiler made {made} of them for entities, and edits leave those alone.</p>
      )}
      <SelectedFields />
      <NodeList nodes={nodes} />
    </Panel>
  );
}

export function NodeList({ nodes }: { nodes: number[] }) {
  return (
    <List
      title="Nodes"
      items={nodes}
      row={(node) => (
        <Entry title={labelOf(node)} colour={scene.value.nodes[node].colour} onClick={() => goToNode(node)} />
      )}
    />
  );
}
