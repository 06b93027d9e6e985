// Loads a level of a million triangles and over 100,000 links in the viewer, and prints what a frame and a click cost.
// Needs a release build, Chromium, and `npm ci` in tests/viewer. Name other builds of `nodegraph` to compare their pages.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { NODEGRAPH, launch } from "../tests/viewer/browser.js";

const [CELLS, CELL_SIZE, NODES] = [710, 64, 112];
const folder = mkdtempSync(join(tmpdir(), "nodegraph-bench-"));

/** @type {(size: number, item: (x: number, y: number) => string) => string} */
const grid = (size, item) =>
  Array.from({ length: size * size }, (_, i) => item(i % size, Math.floor(i / size))).join("\n");
/** @type {(x: number, y: number) => number} */
const height = (x, y) => Math.round(300 * Math.sin(x / 1900) * Math.cos(y / 2300));

const vertices = grid(
  CELLS + 1,
  (x, y) => `v ${x * CELL_SIZE} ${y * CELL_SIZE} ${height(x * CELL_SIZE, y * CELL_SIZE)}`,
);
const faces = grid(
  CELLS,
  (x, y) => `f ${[1, 2, CELLS + 3, CELLS + 2].map((corner) => y * (CELLS + 1) + x + corner).join(" ")}`,
);
const nodes = grid(
  NODES,
  (x, y) => `Ground(at: (${x * 400 + 200}, ${y * 400 + 200}, ${height(x * 400 + 200, y * 400 + 200) + 9})),`,
);
writeFileSync(join(folder, "land.obj"), `${vertices}\n${faces}\n`);
writeFileSync(
  join(folder, "land.ron"),
  `Map(settings: (link_range: 900), geometry: [Mesh(path: "land.obj", up: Z)], nodes: [${nodes}])`,
);

/** Runs in the page, before its own script. It times each frame, and knows nothing of how the page is built. */
function instrument() {
  let calls = 0;
  for (const name of ["drawElements", "drawElementsInstanced", "drawArrays", "drawArraysInstanced", "bufferData"]) {
    const real = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...values) {
      calls++;
      return real.apply(this, values);
    };
  }
  const request = window.requestAnimationFrame;
  window.timings = [];
  window.requestAnimationFrame = (callback) =>
    request((time) => {
      const start = performance.now();
      calls = 0;
      callback(time);
      if (!calls) return;
      const [script, gl] = [performance.now() - start, document.getElementById("level").getContext("webgl2")];
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
      window.timings.push([calls, script, performance.now() - start]);
    });
  addEventListener("pointerup", () => (window.released = performance.now()), { capture: true });
  addEventListener("click", () => (window.clickTime = performance.now() - window.released));
}

const FRAMES = 9;
const browser = await launch();
const runs = [];
for (const binary of [NODEGRAPH, ...process.argv.slice(2)]) {
  const file = execFileSync(binary, ["view", join(folder, "land.ron"), "--no-open"], { encoding: "utf8" }).trim();
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  page.setDefaultTimeout(120_000);
  await page.addInitScript(instrument);
  await page.goto(pathToFileURL(file).href);
  await page.waitForFunction(() => window.timings.length);
  await page.mouse.move(800, 400);
  await page.mouse.down();
  runs.push({ binary, page, size: statSync(file).size / 1e6, frames: [] });
}
// The pages take turns, so that other load on the machine slows each alike.
for (let frame = 1; frame <= FRAMES; frame++) {
  for (const { page, frames } of runs) {
    await page.evaluate(() => (window.timings = []));
    await page.mouse.move(800 + 10 * frame, 400);
    await page.waitForFunction(() => window.timings.length);
    frames.push(await page.evaluate(() => window.timings[0]));
  }
}
console.log("| Build | Page, MB | Draws and uploads a frame | Script, ms | Whole frame, ms | First click, ms |");
console.log("|---|--:|--:|--:|--:|--:|");
for (const { binary, page, size, frames } of runs) {
  await page.mouse.up();
  await page.evaluate(() => (window.timings = []));
  await page.mouse.click(800, 500);
  await page.waitForFunction(() => window.timings.length);
  const median = (column) => frames.map((frame) => frame[column]).sort((a, b) => a - b)[FRAMES >> 1];
  const figures = [size.toFixed(1), median(0), median(1).toFixed(1), median(2).toFixed(0)];
  console.log(`| ${[binary, ...figures, await page.evaluate(() => window.clickTime.toFixed(0))].join(" | ")} |`);
}
await browser.close();
rmSync(folder, { recursive: true });
