// Loads a level of a million triangles and over 100,000 links in the viewer, and prints what a frame costs.
// Needs a release build, Chromium, and `npm ci` in tests/viewer.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { NODEGRAPH, launch, open } from "../tests/viewer/browser.js";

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
const file = execFileSync(NODEGRAPH, ["view", join(folder, "land.ron"), "--no-open"], { encoding: "utf8" }).trim();

const browser = await launch();
const { page } = await open(browser, pathToFileURL(file).href);
const figures = await page.evaluate(() => {
  const { gl } = view.renderer;
  const finish = () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  let calls = 0;
  for (const name of ["drawElements", "drawArrays", "drawArraysInstanced", "bufferData"]) {
    const real = gl[name].bind(gl);
    gl[name] = (...values) => (calls++, real(...values));
  }
  const frames = Array.from({ length: 5 }, () => {
    finish();
    view.camera.turn(0.1, 0);
    const start = performance.now();
    view.draw();
    const script = performance.now() - start;
    finish();
    return [script, performance.now() - start];
  });
  const median = (column) =>
    frames
      .map((frame) => frame[column])
      .sort((a, b) => a - b)[2]
      .toFixed(1);
  return [view.scene.level.indices.length / 3, view.hull.links.length / 4, calls / 5, median(0), median(1)];
});
console.log(
  "| Page, MB | Triangles | Links | Draws and uploads a frame | Script, ms | Whole frame, ms |\n|--:|--:|--:|--:|--:|--:|",
);
console.log(`| ${[(statSync(file).size / 1e6).toFixed(1), ...figures].join(" | ")} |`);
await browser.close();
rmSync(folder, { recursive: true });
