// The Node.js side of `nodegraph-bench web`. It prints the median microseconds of `path`, `route` and `step`,
// in its first pass and in its third.
import { readFileSync } from "node:fs";
import { Graph, World } from "../../target/npm/package/index.js";

const [graph, work] = process.argv.slice(2).map((path) => readFileSync(path));
const [routes, crowd] = JSON.parse(work.toString());

/** @type {(requests: any[], call: (world: World, request: any) => unknown) => Promise<number>} */
async function median(requests, call) {
  const world = new World(await Graph.load(graph));
  const times = Float64Array.from(requests, (request) => {
    const start = performance.now();
    call(world, request);
    return performance.now() - start;
  });
  return 1000 * times.sort()[times.length >> 1];
}

const all = async () => [
  await median(routes, (world, { from, to }) => world.path(from, to)),
  await median(routes, (world, request) => world.route(request)),
  await median(crowd, (world, request) => world[request.op](request)),
];
// The engine optimises WebAssembly only once it has run for a while.
const [first, , later] = [await all(), await all(), await all()];
console.log(JSON.stringify([first, later]));
