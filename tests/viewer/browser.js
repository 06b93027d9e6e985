import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const NODEGRAPH = process.env.NODEGRAPH ?? join(import.meta.dirname, "../../target/release/nodegraph");

/** The Chromium on PATH, drawing in software so that no GPU is needed. */
export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"];
  return chromium.launch({ executablePath, args });
}

export async function open(browser, url, viewport = { width: 1400, height: 850 }) {
  const page = await browser.newPage({ viewport });
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error" || /GL_INVALID|WebGL:/.test(message.text())) complaints.push(message.text());
  });
  await page.goto(url);
  await page.waitForFunction(() => window.view || !document.getElementById("errors").hidden);
  return { page, complaints };
}

export const settled = (page) => page.waitForFunction(() => !view.camera.glide && !view.pending);

/** Clicks a node, by name, or a Z-up point. */
export async function clickAt(page, place) {
  await settled(page);
  const [x, y] = await page.evaluate((place) => {
    const node = view.scene.nodes.findIndex((each) => each.name === place);
    return view.projector()(
      node < 0 ? [place[0], place[1], place[2] - 3] : [...view.hull.rests.slice(3 * node, 3 * node + 3)],
    );
  }, place);
  await page.locator("#level").click({ position: { x, y } });
}
