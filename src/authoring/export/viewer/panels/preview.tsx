// Shows what nodes would get before they are saved.
import { useLayoutEffect } from "libraries";
import type { FixRequest, Preview } from "../protocol";
import { hull, indicesOf, moveIndex, restOf, scene } from "../scene/current";
import { counted, fromMap, showPoint } from "../scene/units";
import { post } from "../server/requests";
import { save, unsaved } from "../server/saving";
import { sentence } from "../state/messages";
import { MAX_PREVIEWED, previewOf, type Draft } from "../tools/draft";
import { isAloft } from "../tools/placing";
import { focus } from "../view/camera";
import { ARROW, DASHES, Marks, RED, WHITE } from "../view/marks";
import { Primary } from "./controls";
import { useAnswer, useMarks, type Asked } from "./hooks";

/** Each node's hull, at rest or where it has no room, and the links. */
function marksOf(preview: Preview | undefined, draft?: Draft): Marks {
  const [marks, tried] = [new Marks(), scene.value.hulls.find(({ name }) => name === preview?.hull) ?? hull.value];
  for (const { move, twoWay, gated, points } of preview?.links ?? []) {
    marks.line(points.map(fromMap), moveIndex(move), (twoWay ? 0 : ARROW) | (gated ? DASHES : 0));
  }
  preview?.nodes.forEach(({ at, rest, problem }, i) => {
    const [place, node, colour] = [fromMap(rest ?? at), draft?.nodes[i], problem ? RED : WHITE];
    marks.pin(place, "", colour).blame(problem?.owner ?? null);
    if (preview.nodes.length > MAX_PREVIEWED) return;
    marks.hull(place, tried, colour, node && isAloft(node.kind));
    if (node?.yaw !== undefined) marks.facing(place, node.yaw, node.hint ? 180 : node.original?.hint?.fov);
  });
  return marks;
}

function describe({ hull, nodes, links }: Preview): string {
  const problems = nodes.flatMap(({ problem }) => problem ?? []);
  const where = nodes.length > 1 ? ` at ${problems.length} of ${nodes.length} nodes` : "";
  if (problems.length) return `No room for ${hull}${where}: ${problems[0].message}`;
  if (nodes.length > MAX_PREVIEWED) return `${counted(nodes.length, "node")}. Their links show once you let go.`;
  const subject = nodes.length > 1 ? counted(nodes.length, "node") : showPoint(fromMap(nodes[0].at));
  return `${subject}: ${links.length ? counted(links.length, "link") : "no links"} for ${hull}`;
}

export function usePreview(draft: Draft): Asked<Preview> {
  const asked = useAnswer({ draft, hull: hull.value.name }, () => previewOf(draft), true);
  useMarks(marksOf(asked.answer, draft));
  return asked;
}

export function Verdict({ answer, error }: Asked<Preview>) {
  const tone =
    error || answer?.nodes.some(({ problem }) => problem) ? "bad" : answer?.links.length ? "good" : "warning";
  return answer || error ? <p class={`verdict ${tone}`}>{answer ? describe(answer) : sentence(error ?? "")}</p> : null;
}

export const DraftPreview = ({ draft }: { draft: Draft }) => <Verdict {...usePreview(draft)} />;

/** Looks for a fix, shows it in the view, and offers to apply it. */
export function FixOffer({ of }: { of: { finding: number } | { hole: number } }) {
  const request: FixRequest = { generation: scene.value.generation, hull: hull.value.name, ...of };
  const { answer: fix, error } = useAnswer(request, (asked) => post("fix", asked));
  const marks = marksOf(fix?.preview);
  for (const node of indicesOf(fix?.removed ?? [])) marks.pin(restOf(node), "delete", RED);
  useMarks(marks);
  useLayoutEffect(() => focus(...marks.pins.map(({ at }) => at)), [fix?.label]);
  return (
    <div id="fix" class="list">
      <h2>Fix</h2>
      {fix ? <div>{sentence(fix.label)}</div> : <p>{error ? sentence(error) : "Looking for one…"}</p>}
      {fix && (
        <Primary
          label="Apply"
          disabled={unsaved.value > 0}
          onClick={() => save(fix.edits, { label: fix.label, selects: true })}
        />
      )}
    </div>
  );
}
