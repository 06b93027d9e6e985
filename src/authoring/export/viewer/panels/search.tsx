import { useState } from "libraries";
import { labelOf, restOf, scene } from "../scene/current";
import { ends, selected, tool } from "../state/selection";
import { picksEnds, pickNode } from "../tools/clicking";
import { focus } from "../view/camera";
import { MARK_COLOURS, RED } from "../view/marks";
import { Entry, List } from "./controls";
import { useField } from "./hooks";
import { goToEntity, goToGate } from "./things";

const MAX_MATCHES = 12;

interface Match {
  title: string;
  detail?: string;
  colour: string;
  choose(): void;
}

/** A found node is picked as a click would pick it, so it can be an end of a route or a link. */
function chooseNode(node: number): void {
  pickNode(node);
  if (tool.value === "select") focus(restOf(node));
}

function matchesOf(wanted: string): Match[] {
  const { nodes, gates, entities } = scene.value;
  const id = /^#?\d+$/.test(wanted) ? Number(wanted.replace("#", "")) : -1;
  const fits = (name: string | null) => name?.toLowerCase().includes(wanted);
  const nodeMatch = (node: number) => ({
    title: labelOf(node),
    colour: nodes[node].colour,
    choose: () => chooseNode(node),
  });
  const named: Match[] = [
    ...nodes.flatMap(({ name }, node) => (node !== id && fits(name) ? nodeMatch(node) : [])),
    ...gates.flatMap(({ name, kind }, gate) =>
      fits(name) ? { title: name, detail: kind, colour: MARK_COLOURS[RED], choose: () => goToGate(gate) } : [],
    ),
    ...entities.flatMap(({ name, kind, colour }, entity) =>
      fits(name) ? { title: name, detail: kind, colour, choose: () => goToEntity(entity) } : [],
    ),
  ];
  // A tool that picks ends wants a node before anything else.
  const rank = ({ title, detail }: Match) => title.length + (detail && tool.value !== "select" ? 1000 : 0);
  return [...(id in nodes ? [nodeMatch(id)] : []), ...named.sort((a, b) => rank(a) - rank(b))].slice(0, MAX_MATCHES);
}

export function Search() {
  const [[text, setText], input] = [useState(""), useField("Search")];
  // The box keeps the focus between a route's two ends, so its own key may be typed into it.
  const wanted = text.trim().replace(/^\//, "").toLowerCase();
  const matches = wanted ? matchesOf(wanted) : [];
  const choose = (match: Match) => {
    match.choose();
    setText("");
    const needsOtherEnd = picksEnds() ? ends.value.length === 1 : tool.value === "link" && selected.value.length === 1;
    if (needsOtherEnd) input.current?.focus();
    else input.current?.blur();
  };
  return (
    <>
      <input
        id="search"
        ref={input}
        type="search"
        placeholder="Find by name  ( / )"
        aria-label="Find by name"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && matches.length && choose(matches[0])}
      />
      <List id="matches" items={matches} row={(match) => <Entry {...match} onClick={() => choose(match)} />} />
      {wanted && !matches.length && <p>Nothing has that name</p>}
    </>
  );
}
