// Takes the README's picture of the live viewer. Needs a release build, Chromium, and `npm ci` in tests/viewer.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { NODEGRAPH, clickAt, launch, open, settled } from "../tests/viewer/browser.js";

const server = spawn(NODEGRAPH, ["view", "maps/depot.ron", "--watch", "--no-open"]);
const [url] = await once(createInterface(server.stdout), "line");
const browser = await launch();
try {
  const { page } = await open(browser, url, { width: 1500, height: 820 });
  await page.evaluate(() =>
    Object.assign(view.camera, { yaw: 0.62, pitch: -0.93, range: 2850, target: [-60, -210, 0] }),
  );
  await page.locator("#tools label", { hasText: "Route" }).click();
  await clickAt(page, "spawn");
  await clickAt(page, "crane_cab");
  await page.locator("#details", { hasText: "Legs" }).waitFor();
  await settled(page);
  await page.screenshot({ path: "docs/viewer.png" });
} finally {
  await browser.close();
  server.kill();
}
