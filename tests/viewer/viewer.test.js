import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { NODEGRAPH, clickAt, launch, open, settled } from "./browser.js";

const folder = mkdtempSync(join(tmpdir(), "nodegraph-viewer-"));
const depot = join(folder, "maps/depot.ron");
let browser;

before(async () => {
  cpSync(join(import.meta.dirname, "../../maps"), join(folder, "maps"), { recursive: true });
  browser = await launch();
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function openOffline(map, ...flags) {
  const options = { encoding: "utf8", stdio: "pipe" };
  const page = execFileSync(NODEGRAPH, ["view", map, "--no-open", ...flags], options).trim();
  return open(browser, pathToFileURL(page).href);
}

const shows = (page, selector, text) => page.locator(selector, { hasText: text }).waitFor();

/** How many pixels show the level, a walk link, a jump link, a hole and water. */
function countPixels(page) {
  return page.evaluate(() => {
    view.draw();
    const { gl } = view.renderer;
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

test("the offline page draws the level and the graph, and its controls change what is drawn", async () => {
  const { page, complaints } = await openOffline(depot);
  const whole = await countPixels(page);
  assert.ok(whole.level > 200_000 && whole.walk > 2000 && whole.jump > 50, JSON.stringify(whole));
  await page.locator("#legend label", { hasText: "jump" }).click();
  assert.equal((await countPixels(page)).jump, 0);
  await page.locator("#slice").fill("40");
  assert.ok((await countPixels(page)).level < 0.95 * whole.level);
  await page.locator("#hull").selectOption("drone");
  await shows(page, "#legend", "fly");
  assert.deepEqual(complaints, []);
});

test("orbiting keeps the target, and flying keeps the eye", async () => {
  const { page } = await openOffline(depot);
  const pose = () =>
    page.evaluate(() => [view.camera.target, view.camera.pose().eye].map((at) => at.map(Math.round).join()));
  const drag = async () => {
    const before = await pose();
    await page.mouse.move(700, 400);
    await page.mouse.down();
    await page.mouse.move(800, 420);
    await page.mouse.up();
    return (await pose()).map((now, i) => now === before[i]);
  };
  assert.deepEqual(await drag(), [true, false]);
  await page.locator("#cameras label", { hasText: "Fly" }).click();
  assert.deepEqual(await drag(), [false, true]);
  const [, eye] = await pose();
  await page.keyboard.down("w");
  await page.waitForFunction((eye) => view.camera.pose().eye.map(Math.round).join() !== eye, eye);
});

test("a click picks a node or a floor, and search flies to a node", async () => {
  const { page, complaints } = await openOffline(depot);
  await clickAt(page, "trench_west");
  for (const text of ["jump to trench_east", "Refused neighbours", "blocked by container"])
    await shows(page, "#details", text);
  await clickAt(page, [-900, -400, 0]);
  await shows(page, "#details", /west_yard.*Ground\(at: \(-(89|90)\d.*, 0\)\)/);
  await page.locator("#search").fill("crane");
  await page.keyboard.press("Enter");
  await settled(page);
  assert.deepEqual(await page.evaluate(() => view.camera.target), [810, -290, 320]);
  assert.deepEqual(complaints, []);
});

test("a finding flies to its spot, in a Y-up map too, and names stay text", async () => {
  const [map, name] = [join(folder, "odd.ron"), "</script><img src=x onerror=alert(1)>"];
  const nodes = `Ground(at: (0, 0, 0)), Ground(at: (9, 0, 0)), Ground(name: "${name}", at: (0, 0, 800))`;
  writeFileSync(map, `Map(up: Y, geometry: [Box(min: (-999, -9, -999), max: (999, 0, 999))], nodes: [${nodes}])`);
  const { page, complaints } = await openOffline(map);
  await page.locator("#findings button").click();
  await shows(page, "#details", `${name} is cut off`);
  await settled(page);
  assert.deepEqual(await page.evaluate(() => view.camera.target), [0, -400, 0]);
  assert.equal(await page.locator("img").count(), 0);
  assert.deepEqual(complaints, []);
});

test("the live page routes, obeys gates, casts sight, and refreshes on save with its camera kept", async (context) => {
  const server = spawn(NODEGRAPH, ["view", depot, "--watch", "--no-open"], { stdio: ["ignore", "pipe", "ignore"] });
  context.after(() => server.kill());
  const [url] = await once(createInterface(server.stdout), "line");
  const { page, complaints } = await open(browser, url);

  await page.locator("#tools label", { hasText: "Sight" }).click();
  await clickAt(page, "spawn");
  await clickAt(page, [-950, 100, 0]);
  await shows(page, "#details", /Sight is blocked.*container/);
  assert.equal(await page.evaluate(() => view.scene.level.solids[view.marks.blamed[0]][0]), "container");

  await page.locator("#tools label", { hasText: "Route" }).click();
  await clickAt(page, [-900, -400, 0]);
  await clickAt(page, "vault");
  await shows(page, "#details", "the gate vault_door is shut");
  await page.getByLabel("vault_door is open").check();
  await shows(page, "#details", /Route for human.*jump to trench_east.*through vault_door/);

  await page.mouse.move(700, 400);
  await page.mouse.wheel(0, -200);
  await settled(page);
  const [camera, good] = [await page.evaluate(() => JSON.stringify(view.camera)), readFileSync(depot, "utf8")];
  writeFileSync(depot, good.replace("Ground(name", "Ground(nmae"));
  await shows(page, "#errors", /depot\.ron:\d+: unknown field `nmae`/);
  await shows(page, "#counts", "42 nodes");
  writeFileSync(
    depot,
    good.replace("nodes: [", "nodes: [Ground(at: (-900, -300, 0)),").replaceAll("trench_east", "landing"),
  );
  await shows(page, "#counts", "43 nodes");
  await shows(page, "#details", "jump to landing");
  assert.ok(await page.locator("#errors").isHidden());
  assert.equal(await page.evaluate(() => JSON.stringify(view.camera)), camera);
  assert.deepEqual(complaints, []);
});

test("holes are painted and listed, and water can be hidden", async () => {
  const map = join(folder, "maps/yard.ron");
  writeFileSync(
    map,
    `Map(geometry: [Box(min: (-400, -200, -16), max: (400, 200, 0)), Box(min: (-8, -140, 0), max: (8, 200, 40)),
                    Water(min: (-900, -200, -50), max: (-400, 200, 0)), Box(min: (-900, -200, -66), max: (-400, 200, -50))],
         nodes: [Ground(at: (-300, 150, 0))])`,
  );
  const { page, complaints } = await openOffline(map, "--coverage");
  const painted = await countPixels(page);
  assert.ok(painted.hole > 20_000, JSON.stringify(painted));
  await page.locator("#floor").click();
  const bare = await countPixels(page);
  assert.ok(bare.hole === 0 && bare.water > 5000, JSON.stringify(bare));
  await page.locator("#volumes label", { hasText: "water" }).click();
  assert.ok((await countPixels(page)).water < bare.water / 10);
  await page.locator("#faults button", { hasText: "hole of" }).first().click();
  await shows(page, "#details", "human can walk to no node from here");
  assert.deepEqual(complaints, []);
});

test("an entity lists its links, or says why a hull has none", async () => {
  const { page, complaints } = await openOffline(join(folder, "maps/foundry.ron"));
  await shows(page, "#legend", "launch");
  await shows(page, "#volumes", "teleporter");
  await page.locator("#entities button", { hasText: "steam" }).click();
  await shows(page, "#details", "foundry.ron:22");
  await page.locator("#details button", { hasText: "launch from steam/entry1" }).click();
  await shows(page, "#details", "by the jump pad steam");
  await page.locator("#search").fill("rungs");
  await page.locator("#search").press("Enter");
  await shows(page, "#details", "climb from rungs/climb1 to rungs/climb2");
  await page.locator("#hull").selectOption("ogre");
  await shows(page, "#details", "ogre has no link: the hull cannot climb");
  assert.deepEqual(complaints, []);
});
