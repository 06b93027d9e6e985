// The panels of the Add and Area tools.
import { Box3, signal, type Vector3 } from "libraries";
import { inches, inchesOrMetres, roundTo, showLength, wrapYaw } from "../scene/units";
import { save } from "../server/saving";
import { corners } from "../state/selection";
import { written } from "../tools/draft";
import { NEW_NODES, isAloft, newHeight, newHintKind, newNode, newYaw } from "../tools/placing";
import { GOLD, Marks } from "../view/marks";
import { Field, Panel, Primary, Toggle, splitList } from "./controls";
import { hintKinds } from "./fields";
import { useMarks } from "./hooks";

export function AddPanel() {
  const { kind, isHint } = newNode.value;
  return (
    <Panel title="Add nodes">
      <div class="chips">
        {NEW_NODES.map((each, index) => (
          <button
            type="button"
            class="action"
            aria-pressed={each === newNode.value}
            onClick={() => (newNode.value = each)}
          >
            {each.name} <kbd>{index + 1}</kbd>
          </button>
        ))}
      </div>
      <p>
        {kind === "climb"
          ? "Click the ladder's wall, at its foot and at its top."
          : isAloft(kind)
            ? "Click the floor under the node. PageUp and PageDown change its height."
            : "Click the floor."}
      </p>
      {isAloft(kind) && (
        <Field
          label="Height"
          isNumber
          value={showLength(inches(newHeight.value))}
          onChange={(text) => (newHeight.value = Number(text) / inches(1))}
        />
      )}
      {isHint && (
        <Field
          label="Kind"
          value={newHintKind.value}
          suggestions={hintKinds()}
          onChange={(text) => text !== "" && (newHintKind.value = text)}
        />
      )}
      {isHint && (
        <Field label="Yaw" isNumber value={newYaw.value} onChange={(text) => (newYaw.value = wrapYaw(Number(text)))} />
      )}
    </Panel>
  );
}

const [tags, cost] = [signal(""), signal(2)];
/** Inches above the highest corner. */
const height = signal(64);
const [isBanned, takesSuggestions] = [signal(false), signal(true)];

/** The corners of the smallest convex outline round the points, in order. */
function convexOutline(points: Vector3[]): Vector3[] {
  const sorted = points.toSorted((a, b) => a.x - b.x || a.y - b.y);
  const turnsLeft = ([a, b]: Vector3[], c: Vector3) => b.clone().sub(a).cross(c.clone().sub(a)).z > 0;
  return [sorted, sorted.toReversed()].flatMap((side) => {
    const chain: Vector3[] = [];
    for (const point of side) {
      while (chain.length > 1 && !turnsLeft(chain.slice(-2), point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  });
}

export function AreaPanel() {
  const [points, box] = [corners.value, new Box3().setFromPoints(corners.value)];
  // It starts under the floor, so that it holds a hull's feet.
  const tidy = (z: number) => roundTo(z, inchesOrMetres(1, 0.01));
  [box.min.z, box.max.z] = [tidy(box.min.z - inches(8)), tidy(box.max.z + inches(height.value))];
  const outline = convexOutline(points);
  const isBox = points.length === 2;
  const hasShape = isBox ? box.min.x < box.max.x && box.min.y < box.max.y : outline.length > 2;

  const marks = points.reduce((all, corner) => all.pin(corner, "", GOLD), new Marks());
  useMarks(!hasShape ? marks : isBox ? marks.box(box, GOLD) : marks.prism(outline, box.min.z, box.max.z, GOLD));

  const saveArea = async () => {
    const shape = isBox
      ? [box.min, box.max]
      : [box.min.z, box.max.z].flatMap((z) => outline.map((corner) => corner.clone().setZ(z)));
    const fields = {
      tags: splitList(tags.value),
      cost: isBanned.value ? undefined : cost.value,
      exclude: isBanned.value,
      suggest: takesSuggestions.value,
    };
    if (await save([{ op: "area", points: shape.map(written), ...fields }])) corners.value = [];
  };
  return (
    <Panel title="Draw an area">
      <p>Drag a box on the floor, or click each corner of a convex shape. Backspace takes a corner back.</p>
      <Field label="Tags" value={tags.value} placeholder="split by commas" onChange={(text) => (tags.value = text)} />
      {!isBanned.value && (
        <Field label="Cost ×" isNumber value={cost.value} onChange={(text) => (cost.value = Number(text))} />
      )}
      <Field
        label="Height"
        isNumber
        value={showLength(inches(height.value))}
        onChange={(text) => Number(text) > 0 && (height.value = Number(text) / inches(1))}
      />
      <div class="chips">
        <Toggle label="Banned" flag={isBanned} />
        <Toggle label="Suggest nodes in it" flag={takesSuggestions} />
      </div>
      <Primary label="Save the area" disabled={!hasShape} onClick={saveArea} />
    </Panel>
  );
}
