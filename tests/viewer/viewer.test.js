// Looking at a level: the offline page, and the live page's questions.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import {
  NODEGRAPH,
  clickAt,
  launch,
  look,
  offline,
  open,
  pixelOf,
  sampleMaps,
  serve,
  settled,
  shows,
} from "./browser.js";

const maps = sampleMaps();
const depot = join(maps, "depot.ron");
const browser = await launch();
after(() => browser.close());

/** Opens a page for one test, which fails if the page reports an error. */
async function visit(context, url, viewport) {
  const { page, complaints } = await open(browser, url, viewport);
  context.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  return page;
}

async function visitLive(context, map, viewport) {
  const { url, stop } = await serve(map);
  const page = await visit(context, url, viewport).catch((error) => stop().then(() => Promise.reject(error)));
  context.after(stop);
  return page;
}

/** How many pixels show the level, a walk link, a jump link, a hole and water. */
function countPixels(page) {
  return page.evaluate(() => {
    view.draw();
    const gl = view.renderer.getContext();
    const pixels = new Uint8Array(4 * gl.canvas.width * gl.canvas.height);
    gl.readPixels(0, 0, gl.canvas.width, gl.canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    const counts = { level: 0, walk: 0, jump: 0, hole: 0, water: 0 };
    for (let i = 0; i < pixels.length; i += 4) {
      const [red, green, blue, alpha] = pixels.subarray(i, i + 4);
      if (green > red + 100 && green > blue + 30) counts.walk++;
      else if (blue > red + 130 && blue > green + 80) counts.jump++;
      else if (alpha === 255) counts.level++;
      if (red > green + 80) counts.hole++;
      if (blue > red + 55) counts.water++;
    }
    return counts;
  });
}

const targetOf = (page) => page.evaluate(() => view.orbit.target.toArray().map((axis) => Math.round(axis) + 0));
const eyeOf = (page) => page.evaluate(() => view.camera.position.toArray().map(Math.round));
const blamed = (page) =>
  page.evaluate(() =>
    view.overlay.value.blamed.map((owner) => view.scene.value.solids[owner - view.scene.value.gates.length][0]),
  );

async function find(page, name) {
  await page.locator("#search").fill(name);
  await page.keyboard.press("Enter");
}

test("the offline page draws the level and the graph, and its controls change what is drawn", async (context) => {
  const page = await visit(context, offline(depot));
  const whole = await countPixels(page);
  assert.ok(whole.level > 100_000 && whole.walk > 1000 && whole.jump > 20, JSON.stringify(whole));
  await page.locator("#legend label", { hasText: "jump" }).click();
  assert.equal((await countPixels(page)).jump, 0);
  await page.locator("#slice").fill("40");
  assert.ok((await countPixels(page)).level < 0.95 * whole.level);
  await page.getByLabel("Hull").selectOption("drone");
  await shows(page, "#legend", "fly");
});

test("the offline page routes as the command does, tries a gate and casts sight", async (context) => {
  const page = await visit(context, offline(depot));
  await page.locator("#tools button", { hasText: "Route" }).click();
  for (const node of ["spawn", "crane_cab"]) await find(page, node);
  const printed = execFileSync(NODEGRAPH, ["route", depot, "--from", "spawn", "--to", "crane_cab", "--json"]);
  const { legs, length } = JSON.parse(printed);
  await shows(page, "#details", `${Math.floor(length)}.`);
  const rows = await page.locator("#details button", { hasText: /^\w+ to / }).allTextContents();
  assert.deepEqual(
    rows.map((row) => row.split(" ")[0]),
    legs.map(({ move }) => move),
  );

  for (const node of ["spawn", "vault"]) await find(page, node);
  await shows(page, "#details", "the gate vault_door is shut");
  await page.getByLabel("State of vault_door").selectOption("open");
  await shows(page, "#details", "through vault_door");

  await page.locator("#tools button", { hasText: "Sight" }).click();
  await shows(page, "#details h3", "Sight is blocked");
});

test("without WebAssembly, the offline page says why it cannot route", async (context) => {
  const page = await visit(context, offline(depot));
  await page.evaluate(() => delete window.WebAssembly);
  await page.keyboard.press("r");
  for (const node of ["spawn", "vault"]) await find(page, node);
  await shows(page, "#details", "WebAssembly switched off");
});

test("orbiting keeps the target, and flying keeps the eye", async (context) => {
  const page = await visit(context, offline(depot));
  const pose = async () => [String(await targetOf(page)), String(await eyeOf(page))];
  const drag = async () => {
    const before = await pose();
    await page.mouse.move(700, 400);
    await page.mouse.down();
    await page.mouse.move(800, 420);
    await page.mouse.up();
    return (await pose()).map((now, i) => now === before[i]);
  };
  assert.deepEqual(await drag(), [true, false]);
  await page.getByRole("button", { name: "Fly", exact: true }).click();
  assert.deepEqual(await drag(), [false, true]);
  const [, eye] = await pose();
  await page.keyboard.down("w");
  await page.waitForFunction((eye) => String(view.camera.position.toArray().map(Math.round)) !== eye, eye);
});

test("a click picks a node or a floor, and search flies to a node", async (context) => {
  const page = await visit(context, offline(depot));
  await clickAt(page, "trench_west");
  for (const text of ["jump to trench_east", "Refused neighbours"]) await shows(page, "#details", text);
  await page.locator("#details button", { hasText: "blocked by container" }).first().click();
  assert.deepEqual(await blamed(page), ["container"]);
  await page.getByLabel("Close the panel").click();
  assert.equal(await page.locator("#details").count(), 0);
  await clickAt(page, [-900, -400, 0]);
  await shows(page, "#details", /west_yard.*Ground\(at: \(-(89|90)\d.*, 0\)\)/);
  await find(page, "crane");
  await settled(page);
  assert.deepEqual(await targetOf(page), [810, -290, 320]);
});

test("the slice reaches the roof, a hidden node takes no click, and a cut solid is offered no node", async (context) => {
  const page = await visit(context, offline(depot));
  await look(page, [600, 0, 0], 2000, [0, -0.01, 1]);
  await page.locator("#slice").fill("500");
  await clickAt(page, [200, -100, 464]);
  await shows(page, "#details h3", "roof");
  await clickAt(page, "vent");
  await shows(page, "#details h3", "vent");
  await page.getByLabel("X-ray").uncheck();
  await clickAt(page, "vent");
  await shows(page, "#details h3", "roof");

  await page.getByLabel("X-ray").check();
  await page.locator("#slice").fill("20");
  await clickAt(page, "mezzanine");
  await shows(page, "#details h3", "slab");
  await clickAt(page, [88, -252, 20]);
  await shows(page, "#details", /crate.*inside the solid/);
  assert.equal(await page.locator("#details code").count(), 0);
});

test("a finding flies to its spot, in a Y-up map too, and names stay text", async (context) => {
  const [map, name] = [join(maps, "odd.ron"), "</script><img src=x onerror=alert(1)>"];
  const nodes = `Ground(at: (0, 0, 0)), Ground(at: (9, 0, 0)), Ground(name: "${name}", at: (0, 0, 800))`;
  writeFileSync(map, `Map(up: Y, geometry: [Box(min: (-999, -9, -999), max: (999, 0, 999))], nodes: [${nodes}])`);
  const page = await visit(context, offline(map));
  await page.locator("#findings button").click();
  await shows(page, "#details", `${name} is cut off`);
  await settled(page);
  assert.deepEqual(await targetOf(page), [0, -400, 0]);
  assert.equal(await page.locator("img").count(), 0);
});

test("holes are painted and listed, and water can be hidden", async (context) => {
  const map = join(maps, "yard.ron");
  writeFileSync(
    map,
    `Map(geometry: [Box(min: (-400, -200, -16), max: (400, 200, 0)), Box(min: (-8, -140, 0), max: (8, 200, 40)),
                    Water(min: (-900, -200, -50), max: (-400, 200, 0)), Box(min: (-900, -200, -66), max: (-400, 200, -50))],
         nodes: [Ground(at: (-300, 150, 0))])`,
  );
  const page = await visit(context, offline(map, "--coverage"));
  const painted = await countPixels(page);
  assert.ok(painted.hole > 10_000, JSON.stringify(painted));
  await page.getByLabel("Paint the floor").click();
  const bare = await countPixels(page);
  assert.ok(bare.hole === 0 && bare.water > 2500, JSON.stringify(bare));
  await page.locator("#volumes label", { hasText: "water" }).click();
  assert.ok((await countPixels(page)).water < bare.water / 10);
  await page.locator("#faults button", { hasText: "hole of" }).first().click();
  await shows(page, "#details", "human cannot walk straight to a node");
});

test("an entity lists its links, or says why a hull has none", async (context) => {
  const page = await visit(context, offline(join(maps, "foundry.ron")));
  await shows(page, "#legend", "launch");
  await shows(page, "#volumes", "teleporter");
  await page.locator("#entities button", { hasText: "steam" }).click();
  await shows(page, "#details", "foundry.ron:22");
  await page.locator("#details button", { hasText: "launch from steam/entry1" }).click();
  await shows(page, "#details", "by the jump pad steam");
  await find(page, "rungs");
  await shows(page, "#details", "climb from rungs/climb1 to rungs/climb2");
  await page.getByLabel("Hull").selectOption("ogre");
  await shows(page, "#details", "ogre has no link: the hull cannot climb");
});

test("any two nodes are explained: a blocked pair shows its solid, and a pruned pair its path", async (context) => {
  const map = join(maps, "row.ron");
  writeFileSync(
    map,
    `Map(geometry: [Box(min: (-400, -400, -16), max: (400, 400, 0)), Box(name: "wall", min: (-400, 90, 0), max: (100, 110, 50))],
         nodes: [Ground(name: "a", at: (-200, 0, 0)), Ground(name: "b", at: (0, 0, 0)), Ground(name: "c", at: (200, 0, 0)),
                 Ground(name: "d", at: (-200, 200, 0))])`,
  );
  for (const page of [await visit(context, offline(map)), await visitLive(context, map)]) {
    await look(page, [200, 0, 0], 1400);
    const pick = async (first, second) => {
      await clickAt(page, first);
      await page.keyboard.down("Shift");
      await clickAt(page, second);
      await page.keyboard.up("Shift");
    };
    await pick("a", "d");
    await shows(page, "#details", /walk from a to d.*blocked by wall/);
    assert.deepEqual(await blamed(page), ["wall"]);
    await pick("a", "c");
    await shows(page, "#details", /walk from a to c.*pruned/);
    const xs = await page.evaluate(() => view.overlay.value.ends.filter((_, i) => i % 3 === 0).slice(0, 4));
    assert.deepEqual(xs, [-200, 0, 0, 200]);
  }
});

test("the live page casts sight, routes by a gate's three states, and keeps its camera through a save", async (context) => {
  const page = await visitLive(context, depot);
  await page.keyboard.press("i");
  await clickAt(page, "spawn");
  await clickAt(page, [-950, 100, 0]);
  await shows(page, "#details", /Sight is blocked.*container/);
  assert.deepEqual(await blamed(page), ["container"]);

  await page.locator("#tools button", { hasText: "Route" }).click();
  await clickAt(page, [-900, -400, 0]);
  await find(page, "vault");
  await shows(page, "#details", "the gate vault_door is shut");
  const door = page.getByLabel("State of vault_door");
  assert.equal(await door.inputValue(), "locked");
  for (const [state, title] of [
    ["closed", "Route for human"],
    ["locked", "No route for human"],
    ["open", "Route for human"],
  ]) {
    await door.selectOption(state);
    await shows(page, "#details h3", new RegExp(`^${title}`));
  }
  await page.mouse.dblclick(...(await pixelOf(page, [-400, -400, 0])));
  await settled(page);
  assert.ok(Math.abs((await targetOf(page))[0] + 400) < 10);
  await shows(page, "#details", /jump to trench_east.*through vault_door/);

  const [eye, good] = [await eyeOf(page), readFileSync(depot, "utf8")];
  context.after(() => writeFileSync(depot, good));
  writeFileSync(depot, good.replace("Ground(name", "Ground(nmae"));
  await shows(page, "#errors", /depot\.ron:\d+: unknown field `nmae`/);
  await shows(page, "#counts", "42 nodes");
  writeFileSync(
    depot,
    good.replace("nodes: [", "nodes: [Ground(at: (-900, -300, 0)),").replaceAll("trench_east", "landing"),
  );
  await shows(page, "#counts", "43 nodes");
  await shows(page, "#details", "jump to landing");
  await page.locator("#errors").waitFor({ state: "detached" });
  assert.deepEqual(await eyeOf(page), eye);
});

test("the sidebar closes when the window becomes narrow", async (context) => {
  const page = await visit(context, offline(depot));
  await page.locator("#search").waitFor();
  await page.setViewportSize({ width: 700, height: 600 });
  await page.locator("#search").waitFor({ state: "hidden" });
});

test("in a narrow window every panel fits, and can be closed", async (context) => {
  const page = await visitLive(context, depot, { width: 380, height: 640 });
  const assertFits = async (selector) => {
    const { x, y, width, height } = await page.locator(selector).boundingBox();
    assert.ok(x >= 0 && y >= 0 && x + width <= 380 && y + height <= 640, selector);
    assert.ok(await page.locator(selector).evaluate((box) => box.scrollWidth <= box.clientWidth), selector);
  };
  await page.keyboard.press("/");
  await assertFits("aside");
  await find(page, "lookout");
  await page.getByLabel("Close the sidebar").click();
  await shows(page, "#details", "Links");
  for (const selector of ["nav", "#details"]) await assertFits(selector);
  await page.keyboard.press("?");
  await assertFits("#help");
  await page.getByLabel("Close help").click();
  await page.getByLabel("Close the panel").click();
  assert.equal(await page.locator("aside, article").count(), 0);
});
