// Editing through real clicks and keys. Each test reads the file that was saved.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { clickAt, drag, hover, launch, look, open, sampleMaps, serve, settled, shows } from "./browser.js";

const maps = sampleMaps();
const browser = await launch();
after(() => browser.close());

/** Two yards, joined through a gap in a wall. */
const YARDS = `// Two yards.
Map(
    hulls: [Hull(name: "human", width: 26, height: 72, moves: [Walk, Climb]), Hull(name: "bird", width: 8, height: 8, moves: [Fly, Swim])],
    geometry: [
        Box(name: "floor", min: (-400, -300, -16), max: (400, 300, 0)),
        Box(name: "wall", min: (-40, -100, 0), max: (40, 300, 160)),
    ],
    nodes: [
        Ground(name: "west", at: (-200, 100, 0)), // by the wall
        Ground(name: "gap", at: (0, -250, 0)),
        Ground(name: "east", at: (200, 100, 0)),
    ],
)
`;
const withNodes = (...nodes) =>
  YARDS.replace("    ],\n)", `${nodes.map((node) => `        ${node},\n`).join("")}    ],\n)`);

/** Serves a map and opens it. The test fails if the page reports an error, unless it empties `complaints`. */
async function edit(context, text = YARDS, name = `${context.name.replace(/\W+/g, "_").slice(0, 20)}.ron`) {
  const path = join(maps, name);
  if (text) writeFileSync(path, text);
  const server = await serve(path);
  let opened;
  context.after(async () => {
    await opened?.page.close();
    await server.stop();
    assert.deepEqual(opened.complaints, []);
  });
  opened = await open(browser, server.url, { width: 1100, height: 640 });
  const { page } = opened;
  // The panel covers the right of the view.
  if (text) await look(page, [230, 0, 0], 1300);
  const file = () => settled(page).then(() => readFileSync(path, "utf8"));
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const type = async (label, value) => {
    await page.locator("#details").getByLabel(label, { exact: true }).fill(value);
    await press("Enter");
  };
  // A pixel covers about two inches, so a coarse snap makes the positions exact.
  const snap = async (step) => {
    await page.getByLabel("Snap").selectOption({ label: String(step) });
    await page.getByLabel("Snap").blur();
  };
  return { ...opened, path, server, file, press, type, snap };
}

test("a node is previewed, added, renamed, dragged and deleted, and each step is undone and redone", async (context) => {
  const start = YARDS.replaceAll("\n", "\r\n");
  const { page, file, press, snap } = await edit(context, start);
  const states = [start];
  const assertAdded = async (...nodes) => {
    states.push(await file());
    assert.equal(states.at(-1), withNodes(...nodes).replaceAll("\n", "\r\n"));
  };
  await snap(32);
  await press("n");
  await hover(page, [-288, -96, 0]);
  await shows(page, "footer", "(-288, -96, 0): 2 links for human");
  assert.equal(await page.evaluate(() => view.overlay.value.styles.length / 2), 2 + 12, "two links and the hull's box");
  assert.equal(await file(), start);
  await clickAt(page, [-288, -96, 0]);
  await assertAdded("Ground(at: (-288, -96, 0))");
  await shows(page, "#counts", "4 nodes");

  await press("F2");
  await page.waitForFunction(() => document.activeElement.matches("input"));
  await page.keyboard.type('<b>"new"\n');
  await assertAdded(String.raw`Ground(name: "<b>\"new\"", at: (-288, -96, 0))`);
  await shows(page, "#details h3", '<b>"new"');

  await drag(page, 3, [-160, -224, 0], async () => {
    await shows(page, "footer", "(-160, -224, 0): 2 links");
    assert.equal(await file(), states.at(-1));
  });
  await assertAdded(String.raw`Ground(name: "<b>\"new\"", at: (-160, -224, 0))`);
  await press("Delete");
  await assertAdded();

  for (const state of states.toReversed().slice(1)) {
    await press("Control+z");
    assert.equal(await file(), state);
  }
  for (const state of states.slice(1)) {
    await press("Control+Shift+z");
    assert.equal(await file(), state);
  }
});

test("no node is placed or dragged into a solid, and Escape drops a drag", async (context) => {
  const { page, file, press } = await edit(context);
  await press("n");
  await hover(page, [0, 150, 0]);
  await shows(page, "footer", /No room for human.*wall/);
  await clickAt(page, [0, 150, 0]);
  await shows(page, "#message", /Not saved.*no room/);
  await press("Escape");
  await drag(page, "west", [0, 150, 0], () => shows(page, "footer", "No room"));
  await drag(page, "west", [-300, 0, 0], () => press("Escape"));
  assert.equal(await file(), YARDS);
});

test("every kind of node is added, and a hint's fields are edited", async (context) => {
  const pool = (text) => text.replace("geometry: [", "geometry: [Water(min: (100, -300, 0), max: (400, -100, 90)),");
  const { page, file, press, type, snap } = await edit(context, pool(YARDS));
  await snap(32);
  await page.locator("#slice").fill("200");
  await page.locator("#slice").blur();
  await look(page, [230, 0, 0], 1300, [-0.3, -0.6, 1]);
  for (const [key, at] of [
    ["2", [-320, 224, 0]],
    ["3", [192, -224, 0]],
    ["4", [-40, 0, 40]],
    ["6", [-320, -224, 0]],
    ["5", [-192, -96, 0]],
  ]) {
    await press(key);
    await clickAt(page, at);
  }
  const saved = await file();
  for (const node of [
    /Air\(at: \(-320, 224, 48\)\)/,
    /Swim\(at: \(192, -224, 48\)\)/,
    /Climb\(at: \(-4\d, -?\d, \d+\)(, yaw: 0)?\)/,
    /AirHint\(at: \(-320, -224, 48\), kind: "cover"/,
    / Hint\(at: \(-192, -96, 0\), kind: "cover"/,
  ])
    assert.match(saved, node);

  await press("t");
  await page.waitForFunction(() => document.activeElement.matches("input"));
  for (const text of ["sniper", "60", "roof"]) await page.keyboard.type(text).then(() => press("Tab"));
  await type("Tags", "a, b");
  await page.getByLabel("Enabled").click();
  await press("[", "[");
  const [hint] = (await file()).match(/ Hint\(.*/);
  for (const field of ['kind: "sniper"', "fov: 60", 'group: "roof"', 'tags: ["a", "b"]', "enabled: false", "yaw: 30"]) {
    assert.ok(hint.includes(field), `${hint} lacks ${field}`);
  }
});

test("a box selects several nodes, which are nudged, copied, merged and deleted together", async (context) => {
  const { page, file, press, snap } = await edit(
    context,
    withNodes("Ground(at: (-300, 0, 0))", "Ground(at: (-300, -64, 0))"),
  );
  await page.keyboard.down("Shift");
  await drag(page, [-350, 50, 0], [-250, -120, 0]);
  await page.keyboard.up("Shift");
  await shows(page, "#details h3", "#3 and #4");
  await press("ArrowLeft", "ArrowLeft", "Shift+ArrowUp");
  const pair = ["Ground(at: (-316, 1, 0))", "Ground(at: (-316, -63, 0))"];
  assert.equal(await file(), withNodes(...pair));

  await snap(32);
  await press("Control+d");
  await hover(page, [-188, -127, 0]);
  await shows(page, "footer", "2 nodes");
  await clickAt(page, [-188, -127, 0]);
  assert.equal(await file(), withNodes(...pair, "Ground(at: (-188, -127, 0))", "Ground(at: (-188, -191, 0))"));
  await press("m");
  assert.equal(await file(), withNodes(...pair, "Ground(at: (-188, -127, 0))"));
  await press("Control+a", "Delete");
  assert.doesNotMatch(await file(), /Ground/);
  await press("Control+z");
  assert.equal(await file(), withNodes(...pair, "Ground(at: (-188, -127, 0))"));
});

test("the handles move a node along one axis, and turn it", async (context) => {
  const hint = (x, yaw) => withNodes(`Hint(name: "post", at: (${x}, -100, 0), kind: "cover", yaw: ${yaw})`);
  const { page, file, snap } = await edit(context, hint(-300, 10));
  await snap(32);
  await clickAt(page, "post");
  // A handle keeps its size on the screen. At this range an arrow is 90 inches long, and the ring 130 in radius.
  await drag(page, [-235, -100, 0], [-171, -160, 0], () => shows(page, "footer", "(-236, -100, 0)"));
  assert.equal(await file(), hint(-236, 10));
  await drag(page, [-236, -228, 0], [-108, -100, 0]);
  assert.equal(await file(), hint(-236, 100));
});

test("a link is forced, forbidden and switched by picking its ends", async (context) => {
  const { page, file, press, type } = await edit(context);
  await press("l");
  await clickAt(page, "west");
  await clickAt(page, "east");
  await shows(page, "#details", "blocked by wall");
  await page.getByLabel("Force a").selectOption("teleport");
  await page.getByLabel("One way").check();
  await press("j");
  assert.match(await file(), /Force\(from: "west", to: "east", by: Teleport, one_way: true\)/);
  await shows(page, "#details", "force teleport west → east");
  await press("u");
  assert.doesNotMatch(await file(), /Force/);

  await clickAt(page, "west");
  await clickAt(page, "gap");
  await type("Switch", "hatch");
  await press("o");
  assert.match(await file(), /Switch\(name: "hatch", from: "west", to: "gap"\)/);
  await shows(page, "#gates", "hatch");
  await press("Control+z", "y", "k");
  assert.match(await file(), /Forbid\(from: "gap", to: "west", one_way: true\)/);
});

test("an area is drawn as a box or by its corners, and removed", async (context) => {
  const { page, file, press, type, snap } = await edit(context);
  await snap(32);
  await press("b");
  await drag(page, [-320, -192, 0], [-128, 0, 0]);
  await type("Tags", "mud");
  await press("Enter");
  assert.match(
    await file(),
    /Area\(shape: Box\(min: \(-320, -192, -8\), max: \(-128, 0, 64\)\), tags: \["mud"\], cost: 2\)/,
  );
  for (const corner of [
    [128, -256, 0],
    [320, -256, 0],
    [320, -128, 0],
  ])
    await clickAt(page, corner);
  await page.getByLabel("Banned").check();
  await press("Enter");
  assert.match(await file(), /Convex\(points: \[\(128, -256, -8\).*\(320, -128, 64\)\]\).*exclude: true/s);
  await page.getByLabel(/Remove Area\(shape: Box/).click();
  assert.doesNotMatch(await file(), /Area\(shape: Box/);
});

test("a route becomes an expectation, and an edit that breaks it says so at once", async (context) => {
  const { page, file, press, type } = await edit(context);
  await press("r", "/");
  await page.waitForFunction(() => document.activeElement.matches("input"));
  await page.keyboard.type("west\neast\n", { delay: 20 });
  await shows(page, "#details", "Route for human");
  await type("At most", "900");
  await press("Enter");
  const expecting = await file();
  assert.match(expecting, /Route\(from: "west", to: "east",( hull: "human",)? max_length: 900\)/);

  await press("v");
  await clickAt(page, "gap");
  await press("Delete");
  await shows(page, "#message", "broke an expectation and cut off part of the level");
  await page.locator("#message").getByRole("button", { name: "Undo" }).click();
  assert.equal(await file(), expecting);
});

test("each finding's fix is previewed, and one click applies it", async (context) => {
  const faulty = withNodes(
    "Ground(at: (-200, 100, 0))",
    'Ground(name: "buried", at: (-20, 200, 0))',
    'Ground(name: "adrift", at: (-450, -100, 0))',
  );
  const { page, file } = await edit(context, faulty.replace(/ *Ground\(name: "gap".*\n/, ""));
  for (const code of ["duplicate-node", "node-in-solid", "node-no-floor", "island"]) {
    const before = await file();
    await page.locator("#findings button", { hasText: code }).first().click();
    await shows(page, "#fix", "Apply");
    assert.ok(await page.evaluate(() => view.overlay.value.pins.length > 1));
    assert.equal(await file(), before);
    await page.getByRole("button", { name: "Apply" }).click();
    assert.notEqual(await file(), before);
  }
  assert.equal(await page.locator("#findings button").count(), 0);
});

test("a hole is filled with suggested nodes", async (context) => {
  const { page, file } = await edit(context, YARDS.replace(/ *Ground\(name: "(gap|east)".*\n/g, ""));
  await page.getByLabel("Measure").click();
  await page.locator("#faults button", { hasText: "hole of" }).first().click();
  await page.getByRole("button", { name: "Apply" }).click();
  assert.ok((await file()).match(/Ground/g).length > 1);
  await shows(page, "summary", /Coverage (9\d|100)/);
});

test("a map with no nodes shows its level, ready for the first node, in metres and Y-up too", async (context) => {
  const { page, file, snap } = await edit(
    context,
    "Map(units: Metres, up: Y, geometry: [Box(min: (-9, -1, -9), max: (9, 2, 9))])\n",
  );
  await shows(page, "footer", "no nodes yet");
  await page.keyboard.press("Home");
  await snap(0.5);
  await clickAt(page, [-3, 4, 2]);
  assert.match(await file(), /nodes: \[\s*Ground\(at: \(-3, 2, -4\)\)/);
});

test("edits to a Hammer map go to a patch, and the page says so", async (context) => {
  const { page, path, press } = await edit(context, null, "outpost.vmf");
  const [level, patch] = [
    readFileSync(path),
    join(maps, (await page.locator("#file b").innerText()).split("/").at(-1)),
  ];
  assert.ok(!existsSync(patch));
  await page.locator("#search").fill("#0");
  await press("Enter", "PageUp");
  await shows(page, "#notice", /\.ron/);
  assert.match(readFileSync(patch, "utf8"), /Import\(path: "outpost.vmf"\).*MoveNode/s);
  assert.deepEqual(readFileSync(path), level);
});

test("a save in another editor keeps the selection and both sides' work", async (context) => {
  const { page, path, file, press } = await edit(context, withNodes("Ground(at: (-300, 0, 0))"));
  await clickAt(page, 3);
  await press("ArrowUp");
  const theirs = (text) => text.replace("nodes: [\n", "nodes: [\n        Ground(at: (300, -100, 0)), // theirs\n");
  writeFileSync(path, theirs(await file()));
  await shows(page, "#message", "changed on disk");
  await shows(page, "#details", /#4.*rests at \(-300, 8, 0\)/);
  await press("ArrowUp");
  assert.equal(await file(), theirs(withNodes("Ground(at: (-300, 16, 0))")));
  await press("Control+z", "Control+z");
  assert.equal(await file(), theirs(withNodes("Ground(at: (-300, 0, 0))")));
});

test("a refused edit is shown, and changes nothing", async (context) => {
  const { page, file, type } = await edit(context);
  await clickAt(page, "west");
  await type("Name", "east");
  await shows(page, "#message", /Not saved.*east/);
  assert.equal(await page.getByLabel("Name", { exact: true }).inputValue(), "west");
  assert.equal(await file(), YARDS);
});

test("the page reconnects after a failed request, and says when its server does not know it", async (context) => {
  const { page, path, server, complaints } = await edit(context);
  await page.route("**/scene*", (route) => route.abort());
  writeFileSync(path, withNodes("Ground(at: (-300, 0, 0))"));
  await shows(page, "#connection", "Trying to reconnect");
  await page.unroute("**/scene*");
  await shows(page, "#message", "Connected again");
  await shows(page, "#counts", "4 nodes");

  await server.stop();
  const next = await serve(path, ["--port", new URL(server.url).port]);
  try {
    await shows(page, "#connection", "does not know this page");
  } finally {
    await page.close();
    await next.stop();
  }
  complaints.splice(0, Infinity, ...complaints.filter((text) => !text.startsWith("Failed to load resource")));
});

test("the help panel lists each key once", async (context) => {
  const { page, press } = await edit(context);
  await press("?");
  await shows(page, "#help", /Undo.*Ctrl\+Z/);
  const keys = await page.locator("#help kbd").allInnerTexts();
  assert.deepEqual(keys, [...new Set(keys)]);
  await press("Escape");
  assert.equal(await page.locator("#help").count(), 0);
});
