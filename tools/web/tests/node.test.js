import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { FROZEN, ROOT, installed, native, randomRequests, readLines, replay, sample } from "./support.js";

const { Graph, NodegraphError, World, init } = await import(installed(""));
const open = async (file) => new World(await Graph.load(readFile(file)));
const refusal = (code, message) => (error) => {
  assert.ok(error instanceof NodegraphError && error instanceof Error);
  assert.equal(error.code, code);
  assert.match(error.message, message);
  return true;
};

function assertSame(answers, expected, requests) {
  requests.forEach((request, i) => assert.deepEqual([i, request, answers[i]], [i, request, expected[i]]));
}

test("a run-time that fails to load can be loaded again", async () => {
  await assert.rejects(init(new Response("", { status: 503 })), refusal("load", /status 503/));
  await assert.rejects(init(new Response("<!doctype html>")), refusal("load", /bundler.*init/));
  await init();
});

test("the run-time is under 500 KiB with Brotli", (context) => {
  const bytes = Buffer.concat(
    ["runtime.wasm", "index.js", "runtime.js"].map((name) => readFileSync(join(installed(""), "..", name))),
  );
  const size = brotliCompressSync(bytes).length;
  context.diagnostic(`${bytes.length} bytes, ${gzipSync(bytes, { level: 9 }).length} with gzip, ${size} with Brotli`);
  assert.ok(size < 500 * 1024);
});

test("the frozen transcript gives the same answers as native code", async () => {
  const [graph, turns] = [join(FROZEN, "level.graph"), readLines(join(FROZEN, "transcript.jsonl"))];
  const requests = turns.map(({ ask }) => ask);
  const answers = replay(await open(graph), requests);
  assertSame(answers, native([graph], requests), requests);
  assert.deepEqual(
    answers.map(({ status }) => status),
    turns.map(({ answer }) => answer.status),
  );
});

const others = process.env.GRAPHS?.split("\n") ?? [];
const samples = readdirSync(join(ROOT, "graphs")).filter((file) => file.endsWith(".graph"));
for (const graph of [...samples.map((file) => join(ROOT, "graphs", file)), ...others]) {
  test(`random requests give the same answers as native code on ${graph.split("/").at(-1)}`, async () => {
    const requests = randomRequests(graph, 600);
    const answers = replay(await open(graph), requests);
    assertSame(answers, native([graph], requests), requests);
    assert.ok(answers.some(({ status }) => status === "arrived"));
    assert.ok(answers.some(({ followers }) => followers?.length));
  });
}

test("a crowd that is saved on one side goes on alike on the other", async () => {
  const [graph, save] = [sample("depot"), { op: "save" }];
  const before = [...randomRequests(graph, 200), save];
  const after = Array(20).fill({ op: "step", seconds: 0.25 });
  const world = await open(graph);
  const [ours, theirs] = [replay(world, before), native([graph], before)].map((answers) => answers.at(-1).state);
  const expected = replay(world, after);
  assert.ok(expected[0].followers.length > 3);
  assertSame(native([graph], [{ op: "restore", state: ours }, ...after]).slice(1), expected, after);
  world.restore({ state: JSON.parse(JSON.stringify(theirs)) });
  assertSame(replay(world, after), expected, after);
});

test("`path` gives the points of `route`", async () => {
  const world = await open(sample("depot"));
  const [from, to] = [new Float32Array([-900, -500, 0]), [810, -290, 320]];
  const { legs } = world.route({ from, to });
  assert.deepEqual(world.path(from, to), new Float32Array([legs[0].from, ...legs.map((leg) => leg.to)].flat()));
  const vault = world.nearest({ from: "vault" }).at;
  assert.equal(world.path(from, vault), null);
  world.set({ gate: "vault_door", open: true });
  assert.deepEqual([...world.path(from, vault, "human").slice(-3)], vault);
});

test("maps, sets and typed arrays mean what objects and arrays do", async () => {
  const world = await open(sample("depot"));
  const plain = world.route({ from: [-900, -500, 0], to: "vault", keys: ["guard"], move_costs: { walk: 10 } });
  const [from, keys] = [new Int16Array([-900, -500, 0]), new Set(["guard"])];
  assert.equal(plain.status, "arrived");
  assert.deepEqual(world.route({ from, to: "vault", keys, move_costs: new Map([["walk", 10]]) }), plain);
  assert.deepEqual(world.set_limits({ total: Number.MAX_SAFE_INTEGER }), { ok: true });
});

test("worlds share a graph and nothing else, and a world can hold several levels", async () => {
  const graph = await Graph.load(new Blob([readFileSync(sample("depot"))]));
  const [one, other] = [new World(graph), new World(graph)];
  graph.free();
  one.set({ gate: "vault_door", open: true });
  assert.deepEqual(
    [one, other].map((world) => world.reachable({ from: "spawn", to: "vault" }).reachable),
    [true, false],
  );
  one.set_level("fort", await Graph.load(readFile(sample("outpost"))));
  one.add_portal({ name: "ferry", from: "vault", to: "start", to_level: "fort" });
  const { sections } = one.journey({ from: "spawn", to: "start", to_level: "fort" });
  assert.deepEqual(
    sections.map(({ level }) => level),
    ["level", "fort"],
  );
});

test("a bad file is an error that says why", async () => {
  const bytes = readFileSync(sample("depot"));
  await assert.rejects(Graph.load(readFile(join(ROOT, "maps/depot.ron"))), refusal("load", /not a graph file/));
  await assert.rejects(Graph.load(new Response("", { status: 404 })), refusal("load", /status 404/));
  await assert.rejects(Graph.load("graphs/depot.graph"), TypeError);
  for (let at = 8; at < bytes.length; at += 97) {
    await assert.rejects(Graph.load(bytes.subarray(0, at)), refusal("load", /damaged/));
    await assert.rejects(Graph.load(bytes.map((byte, i) => (i === at ? ~byte : byte))), refusal("load", /damaged/));
  }
});

test("a bad request is an error with a code, and changes nothing", async () => {
  const world = await open(sample("depot"));
  const [saved, at] = [world.save(), [-900, -500, 0]];
  const deep = Array(500)
    .fill()
    .reduce((inner) => [inner], []);
  for (const [call, code, message] of [
    [() => world.route({ from: "spwan", to: "vault" }), "unknown-node", /spawn/],
    [() => world.route({ from: { x: 1, y: 2, z: 3 }, to: "vault" }), "bad-request", /a place must be/],
    [() => world.route(), "bad-request", /from/],
    [() => world.route({ from: deep, to: "vault" }), "syntax", /recursion/],
    [() => world.route({ from: "x".repeat(17 << 20), to: "vault" }), "limit", /16 MiB/],
    [() => world.add_follower({ id: "ann", at, speed: NaN }), "bad-value", /NaN.*speed/],
    [() => world.add_follower({ id: "ann", at: [0, Infinity, 0] }), "bad-value", /Infinity/],
    [() => world.step({ seconds: -1 }), "bad-value", /-1/],
    [() => world.path(at, at, "hman"), "unknown-hull", /human/],
    [() => world.path(at, [1e30, 0, 0]), "bad-value", /./],
    [() => world.path([1, 2], [3, 4, 5, 6]), "bad-value", /three finite numbers/],
    [() => world.path(at, [null, 0, 0]), "bad-value", /three finite numbers/],
  ]) {
    assert.throws(call, refusal(code, message));
  }
  assert.deepEqual(world.save(), saved);
  assert.throws(() => new World(Promise.resolve()), TypeError);
  assert.throws(() => new Proxy(world, {}).save(), /TypeError.*proxy/);
  world.free();
  world.free();
  assert.throws(() => world.save(), refusal("freed", /world/));
});
