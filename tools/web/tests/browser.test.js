import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { launch, shows } from "../../../tests/viewer/browser.js";
import { FROZEN, PROJECT, native, randomRequests, readLines, replay } from "./support.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };
const server = createServer((request, response) =>
  readFile(join(PROJECT, new URL(request.url, "http://localhost").pathname)).then(
    (bytes) =>
      response.writeHead(200, { "content-type": TYPES[extname(request.url)] ?? "application/octet-stream" }).end(bytes),
    () => response.writeHead(404).end(),
  ),
).listen(0, "127.0.0.1");
await once(server, "listening");
const [browser, site] = [await launch(), `http://127.0.0.1:${server.address().port}`];
after(() => browser.close().then(() => server.close()));

async function visit(context) {
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error.stack));
  context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  await page.goto(`${site}/index.html`);
  return page;
}

test("the example's guards arrive, and go where a click sends them", async (context) => {
  const page = await visit(context);
  await shows(page, "output", "ann: arrived, bob: arrived, cat: arrived");
  await page.locator("canvas").click({ position: { x: 100, y: 550 } });
  await shows(page, "output", "moving");
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test("the frozen transcript and a crowd give the same answers as native code", async (context) => {
  const [page, graph] = [await visit(context), join(FROZEN, "level.graph")];
  copyFileSync(graph, join(PROJECT, "level.graph"));
  const requests = [
    ...readLines(join(FROZEN, "transcript.jsonl")).map(({ ask }) => ask),
    ...randomRequests(graph, 300),
  ];
  const answers = await page.evaluate(`import("waypoint-nodegraph").then(async ({ Graph, World }) =>
    (${replay})(new World(await Graph.load(fetch("level.graph"))), ${JSON.stringify(requests)}))`);
  assert.deepEqual(answers, native([graph], requests));
});

test("a page in the place of a graph is an error that names the address", async (context) => {
  const message = await (
    await visit(context)
  ).evaluate(async () => {
    const { Graph } = await import("waypoint-nodegraph");
    return Graph.load(fetch("index.html")).catch((error) => `${error.code} ${error}`);
  });
  assert.equal(message, `load NodegraphError: ${site}/index.html: not a graph file`);
});
