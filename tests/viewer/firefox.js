// One edit of each sort in Firefox, which must be on PATH. Playwright drives only its own build of Firefox.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { clickAt, drag, offline, onPath, sampleMaps, serve, settled } from "./browser.js";

test("Firefox draws the offline page, and adds, drags, renames and undoes in the live one", async (context) => {
  const map = join(sampleMaps(), "depot.ron");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: onPath("firefox") ?? onPath("firefox-esr"),
    // Without a display, Firefox has no WebGL. On a server, run this under `xvfb-run`.
    headless: false,
    extraPrefsFirefox: { "webgl.force-enabled": true },
    defaultViewport: { width: 1200, height: 700 },
  });
  context.after(() => browser.close());
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(String(error)));
  const shows = (text) => page.waitForFunction((text) => document.body.innerText.includes(text), {}, text);
  const visit = (url) => page.goto(url).then(() => page.waitForFunction(() => window.view));
  const file = () => settled(page).then(() => readFileSync(map, "utf8"));

  await visit(offline(map));
  await clickAt(page, "trench_west");
  await shows("jump to trench_east");

  const { url, stop } = await serve(map);
  context.after(stop);
  await visit(url);
  const start = await file();
  await page.keyboard.press("n");
  await clickAt(page, [-900, -300, 0]);
  assert.match(await file(), /Ground\(at: \(-(89|90)\d, -(29|30)\d, 0\)\)/);
  await page.keyboard.press("v");
  await drag(page, 42, [-1000, -300, 0], () => shows("links for human"));
  await page.keyboard.press("F2");
  await page.waitForFunction(() => document.activeElement.matches("input"));
  await page.keyboard.type("fox\n");
  assert.match(await file(), /Ground\(name: "fox", at: \(-(99|100)\d, -(29|30)\d, 0\)\)/);
  await page.keyboard.down("Control");
  for (let step = 0; step < 3; step++) await page.keyboard.press("z");
  assert.equal(await file(), start);
  assert.deepEqual(errors, []);
});
