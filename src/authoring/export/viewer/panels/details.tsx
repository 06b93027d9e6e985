// Chooses the panel for the tool and the selection. A panel closes when its subject leaves the map.
import { hull, indicesOf, level, scene } from "../scene/current";
import { identityOf, selected, selection, subject, tool, type Subject } from "../state/selection";
import { AddPanel, AreaPanel } from "./adding";
import { Panel } from "./controls";
import { DetourPanel, FindingPanel, HolePanel } from "./findings";
import { GroupPanel, NodePanel, PairPanel } from "./nodes";
import { RoutePanel, SightPanel } from "./probes";
import { EntityPanel, GatePanel, SurfacePanel } from "./things";

function SubjectPanel({ shown }: { shown: Subject }) {
  const [{ gates, entities, findings }, { coverage }] = [scene.value, hull.value];
  switch (shown.type) {
    case "gate": {
      const gate = gates.findIndex(({ name }) => name === shown.name);
      return gate >= 0 && <GatePanel gate={gate} />;
    }
    case "entity": {
      const entity = entities.findIndex(({ name }) => name === shown.name);
      return entity >= 0 && <EntityPanel entity={entity} />;
    }
    case "finding": {
      const finding = findings.find((each) => identityOf(each) === shown.identity);
      return finding && <FindingPanel key={shown.identity} finding={finding} />;
    }
    case "hole": {
      const hole = coverage?.holes.findIndex(({ at }) => String(at) === String(shown.at)) ?? -1;
      return coverage && hole >= 0 && <HolePanel key={String(shown.at)} coverage={coverage} hole={hole} />;
    }
    case "detour": {
      const detour = coverage?.detours.find(({ from, to }) => String([from, to]) === String(indicesOf(shown.ends)));
      return detour && <DetourPanel detour={detour} />;
    }
    case "surface":
      return shown.levelId === level.value.id && <SurfacePanel surface={shown.surface} />;
  }
}

export function Details() {
  if (tool.value === "add") return <AddPanel />;
  if (tool.value === "area") return <AreaPanel />;
  if (tool.value === "route") return <RoutePanel />;
  if (tool.value === "sight") return <SightPanel />;
  if (subject.value) return <SubjectPanel shown={subject.value} />;
  const nodes = selected.value;
  if (nodes.length === 1) return <NodePanel key={String(selection.value)} node={nodes[0]} />;
  if (nodes.length === 2) return <PairPanel pair={nodes} />;
  if (nodes.length) return <GroupPanel nodes={nodes} />;
  return (
    tool.value === "link" && (
      <Panel title="Link">
        <p>Click two nodes, or find them with /, to see why they are linked or not, and to change that.</p>
      </Panel>
    )
  );
}
