// Takes the manual's pictures of the editor. Needs a release build, Chromium, and `npm ci` in tests/viewer.
import { dirname } from "node:path";
import { clickAt, drag, launch, look, open, sampleMaps, serve, settled, shows } from "../tests/viewer/browser.js";

const server = await serve("maps/depot.ron", [], { cwd: dirname(sampleMaps()) });
const browser = await launch();
try {
  const { page } = await open(browser, server.url, { width: 1500, height: 820 });
  await look(page, [60, -330, 0], 2950, [-0.487, -0.347, 0.802]);
  await page.keyboard.press("r");
  await clickAt(page, "spawn");
  await clickAt(page, "crane_cab");
  await shows(page, "#details", "Legs");
  await settled(page);
  await page.screenshot({ path: "docs/viewer.png" });

  await page.keyboard.press("v");
  await look(page, [-480, -40, 0], 1500, [-0.4, -0.55, 0.75]);
  await drag(page, "sandbags", [-450, 0, 0], async () => {
    await shows(page, "footer", "links for human");
    await settled(page);
    await page.screenshot({ path: "docs/editor.png" });
  });
} finally {
  await browser.close();
  await server.stop();
}
