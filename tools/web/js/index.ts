// Loads graph files, finds routes and moves followers. docs/programming/web.md is the manual.
import type { Queries } from "./queries.js";
import type { Position } from "./requests.js";
import start, { RawGraph, RawWorld, ops } from "./runtime.js";

export type * from "./answers.js";
export type * from "./queries.js";
export type * from "./requests.js";

/** A file's bytes, or the response that holds them. */
export type Source = ArrayBuffer | ArrayBufferView | Blob | Response;

/** Bad input. `code` is one of the JSON queries' codes, or `load`, `freed` or `internal`. */
export class NodegraphError extends Error {
  override name = "NodegraphError";

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

declare const process: { getBuiltinModule(name: "fs"): { readFileSync(file: URL): Uint8Array } };

async function bytesOf(given: Source | PromiseLike<Source>): Promise<Uint8Array<ArrayBufferLike>> {
  const source = await given;
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof Response && !source.ok) {
    throw new NodegraphError("load", `${source.url}: the server answered with status ${source.status}`);
  }
  if (source instanceof Response || source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  throw new TypeError("give a file's bytes, or a response from fetch()");
}

function ownRuntime(): Source | Promise<Source> {
  const url = new URL("runtime.wasm", import.meta.url);
  // Node.js cannot fetch a file. An import of its modules would break bundlers.
  return url.protocol === "file:" && typeof process !== "undefined"
    ? process.getBuiltinModule("fs").readFileSync(url)
    : fetch(url);
}

let started: Promise<void> | undefined;

/** Loads the WebAssembly, once. `Graph.load` calls it, so call it first only to give `runtime.wasm` yourself. */
export function init(runtime?: Source | PromiseLike<Source>): Promise<void> {
  const load = async () => {
    try {
      await start({ module_or_path: await bytesOf(runtime ?? ownRuntime()) });
    } catch (cause) {
      const advice = "If a bundler has left it behind, give waypoint-nodegraph/runtime.wasm to init()";
      throw new NodegraphError("load", `cannot load runtime.wasm: ${cause}. ${advice}`, { cause });
    }
    for (const op of ops()) {
      const value = function (this: World, request?: object) {
        return ask(this, { ...request, op });
      };
      Object.defineProperty(World.prototype, op, { value, writable: true, configurable: true });
    }
  };
  return (started ??= load().catch((error) => {
    started = undefined;
    throw error;
  }));
}

/** The value is null once the object has been freed. */
const graphs = new WeakMap<Graph, RawGraph | null>();
const worlds = new WeakMap<World, RawWorld | null>();

function unusable(kind: string, isKnown: boolean): never {
  if (isKnown) throw new NodegraphError("freed", `the ${kind} has been freed`);
  throw new TypeError(`expected a ${kind} itself, and not a promise or a proxy of one. In Vue, use markRaw`);
}

const rawGraph = (graph: Graph) => graphs.get(graph) ?? unusable("graph", graphs.has(graph));
const rawWorld = (world: World) => worlds.get(world) ?? unusable("world", worlds.has(world));

/** WebAssembly traps if its memory runs out. The world that was in use may then be half changed, so it is dropped. */
function guarded<Result>(call: () => Result, world?: World): Result {
  try {
    return call();
  } catch (cause) {
    if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
    if (world) worlds.set(world, null);
    throw new NodegraphError("internal", "nodegraph ran out of memory, or has a bug", { cause });
  }
}

/** JSON would write NaN as null, which means a default, a typed array as an object, and a map or a set as empty. */
function toJson(field: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new NodegraphError(
      "bad-value",
      `a request cannot hold ${value}${/^\d+$/.test(field) ? "" : `, as \`${field}\` does`}`,
    );
  }
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set || ArrayBuffer.isView(value) ? [...(value as Iterable<unknown>)] : value;
}

function ask(world: World, request: object): unknown {
  const [raw, text] = [rawWorld(world), JSON.stringify(request, toJson)];
  const answer = JSON.parse(guarded(() => raw.answer(text), world));
  if (answer.error) throw new NodegraphError(answer.error.code, answer.error.message);
  return answer;
}

const isPosition = (at: Position) =>
  at?.length === 3 && Number.isFinite(at[0]) && Number.isFinite(at[1]) && Number.isFinite(at[2]);

/** A compiled level. It never changes, and any number of worlds may share it. */
export class Graph {
  private constructor() {}

  /** Loads a graph file, as from `fetch(url)` or `readFile(path)`. */
  static async load(file: Source | PromiseLike<Source>): Promise<Graph> {
    const [bytes] = await Promise.all([bytesOf(file), init()]);
    const graph = new Graph();
    try {
      graphs.set(
        graph,
        guarded(() => new RawGraph(bytes)),
      );
    } catch (error) {
      if (typeof error !== "string") throw error;
      const source = await file;
      throw new NodegraphError("load", source instanceof Response && source.url ? `${source.url}: ${error}` : error);
    }
    return graph;
  }

  /** Frees it now, and not when it is garbage collected. Its worlds go on working. */
  free(): void {
    graphs.get(this)?.free();
    graphs.set(this, null);
  }
}

/** `init` adds the methods, from the run-time's own list. */
const WithQueries = class {} as new () => Queries;

/** A running level: its gates, blockers, followers and all else that changes in play. */
export class World extends WithQueries {
  /** The level is called `level`. */
  constructor(graph: Graph) {
    super();
    const raw = rawGraph(graph);
    worlds.set(
      this,
      guarded(() => new RawWorld(raw)),
    );
  }

  /** Adds or replaces a level, for requests that name it. */
  set_level(name: string, graph: Graph): void {
    guarded(() => rawWorld(this).set_level(String(name), rawGraph(graph)), this);
  }

  /**
   * The points of a route in the first level, as x, y, z, x, y, z and so on. It is null if there is no route.
   * It is faster than `route`, but does not say which legs are jumps, climbs or the like.
   */
  path(from: Position, to: Position, hull?: string): Float32Array | null {
    if (!isPosition(from) || !isPosition(to))
      throw new NodegraphError("bad-value", "a position is three finite numbers");
    const raw = rawWorld(this);
    try {
      return guarded(() => raw.path(from[0], from[1], from[2], to[0], to[1], to[2], hull?.toString()), this) ?? null;
    } catch (error) {
      // The same request in JSON gives the error with its code.
      if (typeof error === "string") this.route({ from, to, hull });
      throw error;
    }
  }

  /** Frees it now, and not when it is garbage collected. */
  free(): void {
    worlds.get(this)?.free();
    worlds.set(this, null);
  }
}
