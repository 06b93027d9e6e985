import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { NODEGRAPH } from "../../../tests/viewer/browser.js";

export const ROOT = join(import.meta.dirname, "../../..");
/** The folder in which `check` has installed the package. */
export const { PROJECT } = process.env;
export const installed = (file) => createRequire(join(PROJECT, "/")).resolve(join("waypoint-nodegraph", file));
export const FROZEN = join(ROOT, "tests/frozen/v1");
export const sample = (name) => join(ROOT, "graphs", `${name}.graph`);

const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const readLines = (path) => parseLines(readFileSync(path, "utf8"));

/** What the native command answers. */
export function native(graphs, requests) {
  const input = requests.map((request) => JSON.stringify(request)).join("\n");
  return parseLines(execFileSync(NODEGRAPH, ["query", ...graphs], { input, encoding: "utf8", maxBuffer: 1 << 30 }));
}

/** What the package answers, in the same form. It uses nothing outside itself, so that a page can run it too. */
export function replay(world, requests) {
  return requests.map(({ op, ...request }) => {
    try {
      return world[op](request);
    } catch (error) {
      if (error.name !== "NodegraphError") throw error;
      return { error: { code: error.code, message: error.message } };
    }
  });
}

/** Seeded requests of most kinds, about places near a graph's nodes, with a crowd that steps between them. */
export function randomRequests(graph, count) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [{ nodes, hulls, gates, up }] = native([graph], [{ op: "describe" }]);
  const { width, height } = hulls[0];
  const place = () => pick(nodes).at.map((value, axis) => value + ("xyz"[axis] === up ? 0 : (random() - 0.5) * width));
  const ends = () => ({ from: place(), to: place(), hull: pick(hulls).name });
  const name = () => `n${Math.floor(random() * 12)}`;
  const kinds = [
    () => ({ op: "route", ...ends() }),
    () => ({ op: "route", ...ends(), taut: true, explain: true }),
    () => ({ op: "route", ...ends(), buttons: true }),
    () => ({ op: "probe", ...ends(), move: pick(["walk", "jump", "fly"]) }),
    () => ({ op: "sight", ...ends() }),
    () => ({ op: pick(["nearest_floor", "nearest_edge"]), at: place(), radius: 3 * width }),
    () => ({ op: "random_point", from: place(), radius: 10 * width, seed }),
    () => ({ op: "find", from: place(), hidden_from: place(), seed }),
    () => ({ op: "set", gate: pick(gates) ?? "none", open: random() < 0.7 }),
    () => ({ op: "add_blocker", owner: "o", id: name(), cylinder: { base: place(), radius: width, height } }),
    () => ({ op: "remove_blocker", owner: "o", id: name() }),
    () => ({ op: "add_danger", id: name(), at: place(), radius: 4 * width, cost: 2, falloff: "linear" }),
    () => ({ op: "add_node", at: place(), name: name() }),
    () => ({ op: "remove_link", from: pick(nodes).id, to: pick(nodes).id }),
    () => ({ op: "add_follower", id: name(), at: place(), to: place() }),
    () => ({ op: "steer", id: name(), ...pick([{ to: place() }, { chase_body: name() }]) }),
    ...Array(4).fill(() => ({ op: "step", seconds: random() })),
  ];
  return Array.from({ length: count }, () => pick(kinds)());
}
