import type { Finding } from "../protocol";
import { hull, hullName, restOf } from "../scene/current";
import { fromMap } from "../scene/units";
import { isEditable } from "../server/connection";
import { identityOf, inspect } from "../state/selection";
import { focus } from "../view/camera";

const FIXABLE = ["node-in-solid", "node-no-floor", "duplicate-node", "island", "trap"];

export const mayHaveFix = ({ code }: Finding): boolean => isEditable.value && FIXABLE.includes(code);

export function goToFinding(finding: Finding): void {
  const { hulls, at, nodes } = finding;
  if (hulls.length && !hulls.includes(hull.value.name)) hullName.value = hulls[0];
  inspect({ type: "finding", identity: identityOf(finding) });
  focus(...(at ? [fromMap(at)] : nodes.map(restOf)));
}
