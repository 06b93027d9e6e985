// Stands in for the server on the offline page: it reads the embedded files, and answers queries in WebAssembly.
import start, { RawGraph, RawWorld } from "../generated/runtime/runtime.js";
import { gunzip } from "../scene/unpack";

const textOf = (id: string) => (document.getElementById(id) as HTMLElement).textContent.trim();

/** The live page keeps its placeholders, which are comments. */
export const isOffline = !textOf("scene").startsWith("<");

export function embedded(id: string): Blob {
  const text = atob(textOf(id));
  return new Blob([new Uint8Array(text.length).map((_, i) => text.charCodeAt(i))]);
}

let graph: Promise<RawGraph> | undefined;

async function loadGraph(): Promise<RawGraph> {
  if (!("WebAssembly" in window)) throw new Error("this browser has WebAssembly switched off, so it cannot route");
  await start({ module_or_path: gunzip(embedded("runtime")) });
  return new RawGraph(new Uint8Array(await gunzip(embedded("graph"))));
}

/** Answers JSON queries on the map's starting state. The first call loads the run-time, so the page opens no later. */
export async function answerOffline(queries: string[]): Promise<object[]> {
  const world = new RawWorld(await (graph ??= loadGraph()));
  const answers = queries.map((query) => JSON.parse(world.answer(query)));
  world.free();
  return answers;
}
