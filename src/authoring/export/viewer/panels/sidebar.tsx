import type { ComponentChildren } from "libraries";
import type { EntryList, Finding } from "../protocol";
import { graphBounds, hull, hullName, level, levelBounds, scene } from "../scene/current";
import { counted, fromMap, inches, showArea, showLength, showPoint } from "../scene/units";
import { isEditable, status } from "../server/connection";
import { save } from "../server/saving";
import * as display from "../state/display";
import { sentence } from "../state/messages";
import { inspect } from "../state/selection";
import { VIEW } from "../tools/commands";
import { grid, gridSteps } from "../tools/draft";
import { goToFinding, mayHaveFix } from "../tools/findings";
import { run } from "../tools/keyboard";
import { focus } from "../view/camera";
import { GOLD, MARK_COLOURS, RED } from "../view/marks";
import { Choice, Close, Entry, List, Tick, Toggle } from "./controls";
import { detourDetail, detourTitle, holeTitle } from "./findings";
import { Search } from "./search";
import { GateChoice, goToEntity, goToGate } from "./things";

/** The most holes, and the most detours, in the list. All are painted. */
const MAX_FAULTS = 50;

function Section({ title, note, children }: { title: string; note?: string | number; children: ComponentChildren }) {
  return (
    <details open>
      <summary>
        <h2>
          {title} <small>{note}</small>
        </h2>
      </summary>
      <div>{children}</div>
    </details>
  );
}

function Header() {
  const [{ title, nodes }, editing] = [scene.value, status.value?.editing];
  return (
    <header>
      <h1>{title}</h1>
      <Close what="the sidebar" onClick={() => display.flip(display.showsSidebar)} />
      <p id="counts">
        {counted(nodes.length, "node")} · {counted(hull.value.links.length / 4, "link")}
      </p>
      {editing && (
        <p id="file">
          Edits {editing.exists ? "are saved in" : "will create"} <b>{editing.file}</b>
          {editing.isPatch && ", a patch of the level. Compile that file to use them."}
        </p>
      )}
    </header>
  );
}

function Slice() {
  const { chosenSlice, levelSlice } = display;
  const { min, max } = levelBounds.value.clone().union(graphBounds.value);
  const [low, high] = [Math.floor(min.z), Math.ceil(max.z + inches(60))];
  const height = Math.min(levelSlice.value, high);
  return (
    <div class="field">
      <span>Slice</span>
      <input
        id="slice"
        type="range"
        aria-label="Slice"
        step="any"
        min={low}
        max={high}
        value={height}
        onInput={(event) => (chosenSlice.value = event.currentTarget.valueAsNumber)}
      />
      <output>{showLength(inches(1) === 1 ? Math.round(height) : height)}</output>
      <button
        type="button"
        class="action"
        disabled={chosenSlice.value === null}
        title="Cut just above the nodes"
        onClick={() => (chosenSlice.value = null)}
      >
        Auto
      </button>
    </div>
  );
}

function ViewOptions() {
  const { hiddenVolumes, toggled } = display;
  const hulls = scene.value.hulls.map(({ name, width, height }): [string, string] => [
    name,
    `${name}, ${showLength(width)} × ${showLength(height)}`,
  ]);
  return (
    <section>
      <Search />
      <Choice label="Hull" value={hull.value.name} options={hulls} onChange={(name) => (hullName.value = name)} />
      {isEditable.value && (
        <Choice
          label="Snap"
          value={String(grid.value)}
          options={gridSteps().map((step, index) => [String(index), String(step)])}
          onChange={(index) => (grid.value = Number(index))}
        />
      )}
      <Slice />
      <div class="chips">
        <Toggle label="Roofs" flag={display.showsRoofs} />
        <Toggle label="Clips" flag={display.showsClips} />
        <Toggle label="Names" flag={display.showsNames} />
        <Toggle label="X-ray" flag={display.showsXray} />
      </div>
      <div id="volumes" class="chips">
        {Object.entries(level.value.volumes).map(([kind, [name, colour]]) => (
          <Tick
            label={name}
            colour={colour}
            checked={!hiddenVolumes.value.includes(kind)}
            onChange={() => (hiddenVolumes.value = toggled(hiddenVolumes.value, kind))}
          />
        ))}
      </div>
    </section>
  );
}

function Legend() {
  const [{ moves }, { links }, { hiddenMoves, toggled }] = [scene.value, hull.value, display];
  const counts = moves.map(() => 0);
  for (let i = 2; i < links.length; i += 4) counts[links[i]]++;
  return (
    <Section title="Links">
      <div id="legend" class="chips">
        {moves.map(
          ({ name, colour }, move) =>
            counts[move] > 0 && (
              <Tick
                label={
                  <>
                    {name} <small>{counts[move].toLocaleString()}</small>
                  </>
                }
                colour={colour}
                checked={!hiddenMoves.value.includes(move)}
                onChange={() => (hiddenMoves.value = toggled(hiddenMoves.value, move))}
              />
            ),
        )}
      </div>
      <p>An arrow is one way, and dashes pass a gate. A red ring marks a node in a finding.</p>
    </Section>
  );
}

function Coverage() {
  const [{ coverage }, { nodes }, editing] = [hull.value, scene.value, status.value?.editing];
  if (!coverage && !editing) return null;
  const share = coverage ? `${Math.floor(coverage.share * 1000) / 10}% of ${showArea(coverage.area)}` : "";
  const holes = (coverage?.holes ?? []).slice(0, MAX_FAULTS).map((hole) => (
    <Entry
      title={holeTitle(hole)}
      detail={showPoint(fromMap(hole.at))}
      colour={MARK_COLOURS[RED]}
      onClick={() => {
        inspect({ type: "hole", at: hole.at });
        focus(fromMap(hole.at));
      }}
    />
  ));
  const detours = (coverage?.detours ?? []).slice(0, MAX_FAULTS).map((detour) => (
    <Entry
      title={detourTitle(detour)}
      detail={detourDetail(detour)}
      colour={MARK_COLOURS[GOLD]}
      onClick={() => {
        inspect({ type: "detour", ends: [nodes[detour.from].key, nodes[detour.to].key] });
        focus(fromMap(detour.at));
      }}
    />
  ));
  return (
    <Section title="Coverage" note={editing?.coverage === "measuring" ? "measuring…" : share}>
      <div class="chips">
        {editing && <Tick label="Measure" checked={editing.coverage !== "off"} onChange={() => run(VIEW.coverage)} />}
        {coverage && <Toggle label="Paint the floor" flag={display.showsFloor} />}
      </div>
      {editing?.coverageError && <p>{sentence(editing.coverageError)}</p>}
      {coverage && <p>From red floor no node can be reached. Gold dashes are ways that the links lack.</p>}
      <List id="faults" items={[...holes, ...detours]} row={(row) => row} />
    </Section>
  );
}

export function FindingRow(finding: Finding) {
  const { code, message, severity } = finding;
  return (
    <Entry
      title={mayHaveFix(finding) ? `${code} · fix…` : code}
      detail={message}
      colour={MARK_COLOURS[severity === "error" ? RED : GOLD]}
      onClick={() => goToFinding(finding)}
    />
  );
}

function Entries({ title, list }: { title: string; list: EntryList }) {
  const entries = scene.value.entries.filter((entry) => entry.list === list);
  const row = ({ text }: { text: string }) => (
    <div class="row">
      <code>{text}</code>
      <button
        type="button"
        class="close"
        aria-label={`Remove ${text}`}
        title="Remove"
        onClick={() => save([{ op: "remove", list, text }])}
      >
        ×
      </button>
    </div>
  );
  return (
    entries.length > 0 && (
      <Section title={title} note={entries.length}>
        <List id={list} items={entries} row={row} />
      </Section>
    )
  );
}

export function Sidebar() {
  const { findings, entities, gates } = scene.value;
  return (
    <aside>
      <Header />
      <ViewOptions />
      <Legend />
      <Section title="Findings" note={findings.length || "none"}>
        <List id="findings" items={findings} row={FindingRow} />
      </Section>
      <Coverage />
      {gates.length > 0 && (
        <Section title="Gates" note="to try; not saved">
          <List
            id="gates"
            items={gates}
            row={({ name }, gate) => (
              <div class="row">
                <Entry title={name} onClick={() => goToGate(gate)} />
                <GateChoice gate={gate} />
              </div>
            )}
          />
        </Section>
      )}
      {entities.length > 0 && (
        <Section title="Entities" note={entities.length}>
          <List
            id="entities"
            items={entities}
            row={({ name, kind, colour }, entity) => (
              <Entry title={name} detail={kind} colour={colour} onClick={() => goToEntity(entity)} />
            )}
          />
        </Section>
      )}
      <Entries title="Expectations" list="expect" />
      <Entries title="Areas" list="areas" />
      <Entries title="Intended" list="intended" />
    </aside>
  );
}
