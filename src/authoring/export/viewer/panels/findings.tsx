// The panels for a finding, a hole and a detour.
import type { Coverage, Finding } from "../protocol";
import { hull, labelOf, restOf, scene } from "../scene/current";
import { fromMap, showArea, showLength } from "../scene/units";
import { isEditable } from "../server/connection";
import { save } from "../server/saving";
import { mayHaveFix } from "../tools/findings";
import { ARROW, Marks, RED, WHITE } from "../view/marks";
import { Panel } from "./controls";
import { useMarks } from "./hooks";
import { NodeList } from "./nodes";
import { FixOffer } from "./preview";

type Detour = Coverage["detours"][number];

export function FindingPanel({ finding }: { finding: Finding }) {
  const { code, severity, message, help, file, line, at, nodes, hulls } = finding;
  const marks = nodes.reduce((all, node) => all.pin(restOf(node), "", RED), new Marks());
  useMarks(at ? marks.pin(fromMap(at), code, RED).hull(fromMap(at), hull.value, RED) : marks);
  const mayBeIntended = isEditable.value && severity !== "error" && nodes.length > 0 && code !== "expectation-failed";
  const intend = () =>
    save([{ op: "intend", code, node: scene.value.nodes[nodes[0]].key, hulls: hulls.length ? hulls : undefined }]);
  return (
    <Panel title={code}>
      <div>{message}</div>
      <p>{line ? `${file}:${line}` : file}</p>
      {help && !(mayBeIntended && help.includes("Intended(")) && <p>{help}</p>}
      {mayHaveFix(finding) && <FixOffer of={{ finding: scene.value.findings.indexOf(finding) }} />}
      {isEditable.value && code === "unreachable" && (
        <p>It needs nodes on the way there. Add them, or tick Measure and fill the holes.</p>
      )}
      {mayBeIntended && (
        <button type="button" class="action" onClick={intend}>
          Mark as intended
        </button>
      )}
      <NodeList nodes={nodes} />
    </Panel>
  );
}

export const holeTitle = ({ area }: Coverage["holes"][number]): string => `hole of ${showArea(area)}`;

export function HolePanel({ coverage, hole }: { coverage: Coverage; hole: number }) {
  useMarks(new Marks().pin(fromMap(coverage.holes[hole].at), "", RED));
  return (
    <Panel title={holeTitle(coverage.holes[hole])}>
      <div>From the red floor here, {hull.value.name} cannot walk straight to a node in range.</div>
      {isEditable.value ? (
        <FixOffer of={{ hole }} />
      ) : (
        <p>It may need several nodes, and a link to the rest. `nodegraph suggest` finds them.</p>
      )}
    </Panel>
  );
}

export const detourTitle = ({ from, to }: Detour): string => `${labelOf(from)} to ${labelOf(to)}`;
export const detourDetail = ({ route, shortest }: Detour): string =>
  `${route === null ? "no route" : `a route of ${showLength(route)}`}, where the floor allows ${showLength(shortest)}`;

export function DetourPanel({ detour }: { detour: Detour }) {
  useMarks(new Marks().line(detour.way.map(fromMap), WHITE, ARROW));
  return (
    <Panel title={detourTitle(detour)}>
      <div>There is {detourDetail(detour)}.</div>
      <p>A node where the white line bends would shorten it.</p>
    </Panel>
  );
}
