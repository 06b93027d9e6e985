// The types are written by hand, so these tests hold them against what the run-time takes and gives.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PROJECT, ROOT, installed, randomRequests, readLines, replay, sample } from "./support.js";

const { Graph, World } = await import(installed(""));
const open = async (name) => new World(await Graph.load(readFileSync(sample(name))));

function typeCheck(file, text) {
  if (text) writeFileSync(join(PROJECT, file), text);
  const flags = "--noEmit --strict --allowJs --checkJs --target es2022 --module nodenext".split(" ");
  const tsc = join(ROOT, "tests/viewer/node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, [...flags, file], { cwd: PROJECT, encoding: "utf8" });
  assert.deepEqual([status, stdout.slice(0, 3000)], [0, ""]);
}

test("every op has a type, and each real request and answer fits it", async () => {
  const world = await open("depot");
  for (const name of ["depot", "harbour", "outpost", "ruins"])
    world.set_level(name, await Graph.load(readFileSync(sample(name))));
  const requests = [
    ...readLines(join(ROOT, "tools/fuzz/seeds/requests.jsonl")),
    ...randomRequests(sample("depot"), 150),
    { op: "restore", state: world.save().state },
  ];
  const answers = replay(world, requests);
  const turns = requests
    .map(({ op, ...request }, i) => [op, request, answers[i]])
    .filter(([, , answer]) => !answer.error);
  const ops = Object.getOwnPropertyNames(World.prototype).filter(
    (name) => !/^(constructor|set_level|path|free)$/.test(name),
  );
  assert.deepEqual(
    ops.filter((op) => !turns.some(([tried]) => tried === op)),
    [],
  );
  const lines = turns.map(
    ([op, request, answer]) => `fits("${op}", ${JSON.stringify(request)}, ${JSON.stringify(answer)});`,
  );
  typeCheck(
    "turns.ts",
    `import type { Queries } from "waypoint-nodegraph";
     declare function fits<Op extends keyof Queries>(op: Op, request: Parameters<Queries[Op]>[0], answer: ReturnType<Queries[Op]>): void;
     const all: Record<keyof Queries, 0> = { ${ops.map((op) => `${op}: 0`)} };
     // @ts-expect-error A field is misspelt.
     fits("advance", { second: 1 }, { ok: true });
     ${lines.join("\n")}`,
  );
});

test("the example fits the types", () => typeCheck("guards.js"));

test("the manual's code runs", () => {
  const [, code] = readFileSync(join(ROOT, "docs/programming/web.md"), "utf8").match(/```js\n([^`]*)```/);
  const { stdout, stderr } = spawnSync("node", ["--input-type=module"], {
    input: code,
    cwd: PROJECT,
    encoding: "utf8",
  });
  assert.equal(stderr, "");
  assert.match(stdout, /jump to[^]*guard arrived/);
});
