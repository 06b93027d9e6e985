import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROOT = join(import.meta.dirname, "../..");
export const NODEGRAPH = process.env.NODEGRAPH ?? join(ROOT, "target/release/nodegraph");

export const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

/** The Chromium on PATH, drawing in software so that no GPU is needed. */
export function launch() {
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"];
  return chromium.launch({ executablePath: onPath("chromium"), args });
}

/** The page as it is bundled now. With FRESH_PAGE=1 it replaces the binary's, which saves a Rust build. */
export function freshPage() {
  const read = (file) => readFileSync(join(ROOT, "src/authoring/export/viewer", file), "utf8");
  return read("page.html")
    .replace("/*style*/", () => read("style.css"))
    .replace("/*script*/", () => read("generated/libraries.js") + read("generated/page.js"));
}

/** A copy of the sample maps, in a folder that lasts until the process ends. */
export function sampleMaps() {
  const folder = mkdtempSync(join(tmpdir(), "nodegraph-viewer-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  cpSync(join(ROOT, "maps"), join(folder, "maps"), { recursive: true });
  return join(folder, "maps");
}

/** Writes a map's offline page, and returns its address. */
export function offline(map, ...flags) {
  const file = execFileSync(NODEGRAPH, ["view", map, "--no-open", ...flags], {
    encoding: "utf8",
    stdio: "pipe",
  }).trim();
  if (process.env.FRESH_PAGE) {
    const parts = [...readFileSync(file, "utf8").matchAll(/id="(\w+)" type="text\/plain">([^<]*)</g)];
    writeFileSync(
      file,
      parts.reduce((page, [, id, part]) => page.replace(`<!--${id}-->`, part), freshPage()),
    );
  }
  return pathToFileURL(file).href;
}

export async function serve(map, flags = [], options = {}) {
  const server = spawn(NODEGRAPH, ["view", map, "--watch", "--no-open", ...flags], {
    stdio: ["ignore", "pipe", "ignore"],
    ...options,
  });
  const [url] = await once(createInterface(server.stdout), "line");
  const exited = once(server, "exit");
  return { url, stop: () => (server.kill(), exited) };
}

/** `complaints` collects the page's errors, and any request that an offline page makes. */
export async function open(browser, url, viewport = { width: 1200, height: 700 }) {
  const page = await browser.newPage({ viewport });
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error" || /GL_INVALID|WebGL:|THREE/.test(message.text())) complaints.push(message.text());
  });
  page.on("request", (request) => url.startsWith("file:") && request.url() !== url && complaints.push(request.url()));
  if (process.env.FRESH_PAGE && url.startsWith("http:")) {
    await page.route(url, (route) => route.fulfill({ contentType: "text/html", body: freshPage() }));
  }
  await page.goto(url);
  await page.waitForFunction(() => window.view || document.getElementById("errors"));
  return { page, complaints };
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

/** Waits until every edit is saved and the view is still. */
export const settled = (page) => page.waitForFunction(() => !view.unsaved.value && view.isStill());

/** The pixel in the window of a node, by its name or its id, or of a Z-up point. */
export async function pixelOf(page, place) {
  await settled(page);
  return page.evaluate((place) => {
    const { nodes, inch } = view.scene.value;
    const node = nodes.findIndex(({ name }, id) => name === place || id === place);
    const at = node < 0 ? place.with(2, place[2] - 3 * inch) : view.hull.value.rests.slice(3 * node, 3 * node + 3);
    const [[x, y], { left, top }] = [view.project(at), document.getElementById("level").getBoundingClientRect()];
    return [x + left, y + top];
  }, place);
}

export const hover = async (page, place) => page.mouse.move(...(await pixelOf(page, place)));
export const clickAt = async (page, place) => page.mouse.click(...(await pixelOf(page, place)));

/** Drags between two places. `beforeRelease` runs while the button is still down. */
export async function drag(page, from, to, beforeRelease = () => {}) {
  const [start, end] = [await pixelOf(page, from), await pixelOf(page, to)];
  await page.mouse.move(...start);
  await page.mouse.down();
  await page.mouse.move(...end, { steps: 2 });
  await beforeRelease();
  await page.mouse.up();
}

/** Points the camera at a Z-up point. `from` is the direction of the eye. */
export function look(page, target, range, from = [0, -0.6, 1]) {
  return page.evaluate(
    ([target, range, from]) => {
      view.orbit.target.fromArray(target);
      view.camera.position.fromArray(from).setLength(range).add(view.orbit.target);
      view.orbit.update();
    },
    [target, range, from],
  );
}
