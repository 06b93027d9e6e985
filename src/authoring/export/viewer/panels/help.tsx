import { isEditable } from "../server/connection";
import { flip, showsHelp } from "../state/display";
import { commandGroups } from "../tools/commands";
import { Close, showKey } from "./controls";

type Row = [keys: string[], title: string];

const CAMERA: Row[] = [
  [["Drag"], "Turn"],
  [["Right-drag", "Ctrl-drag"], "Pan"],
  [["Scroll"], "Zoom"],
  [["Double-click"], "Centre on a point"],
  [["W", "A", "S", "D"], "Move; faster with Shift"],
  [["Q", "E"], "Down, up"],
];
const PICKING: Row[] = [
  [["Click"], "Pick a node or a floor"],
  [["Shift-click"], "Add a node to the selection"],
];
const EDITING: Row[] = [
  [["Shift-drag"], "Select within a box"],
  [["Drag a node"], "Move it over the level"],
  [["Drag an arrow"], "Move along one axis"],
  [["Drag the ring"], "Turn"],
];

export function Help() {
  const commands = commandGroups().map(([heading, group]): [string, Row[]] => [
    heading,
    group.map(({ keys, title }) => [keys.map(showKey), title]),
  ]);
  const groups: [string, Row[]][] = [
    ["Pointer", isEditable.value ? [...PICKING, ...EDITING] : PICKING],
    ["Camera", CAMERA],
    ...commands,
  ];
  return (
    <article id="help" class="card">
      <header>
        <h3>Keys</h3>
        <Close what="help" onClick={() => flip(showsHelp)} />
      </header>
      <div>
        {groups.map(
          ([heading, rows]) =>
            rows.length > 0 && (
              <section>
                <h2>{heading}</h2>
                {rows.map(([keys, title]) => (
                  <div class="row">
                    <span>{title}</span>
                    <span>
                      {keys.map((key) => (
                        <kbd>{key}</kbd>
                      ))}
                    </span>
                  </div>
                ))}
              </section>
            ),
        )}
      </div>
    </article>
  );
}
