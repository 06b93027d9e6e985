/* tslint:disable */
/* eslint-disable */

/**
 * A loaded graph.
 */
export class RawGraph {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Throws the reason as a string if the bytes are not a graph.
     */
    constructor(bytes: Uint8Array | number[]);
}

/**
 * One or more levels, and what has changed in them.
 */
export class RawWorld {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Answers one JSON request.
     */
    answer(request: string): string;
    /**
     * Starts with one level.
     */
    constructor(graph: RawGraph);
    /**
     * The coordinates of a route's points, or `None` if there is no route. For a bad argument it throws, and `answer`
     * gives the reason. Numbers cross from JavaScript faster than an array does.
     */
    path(x: number, y: number, z: number, to_x: number, to_y: number, to_z: number, hull?: string | null): Float32Array | undefined;
    /**
     * Adds or replaces a level.
     */
    set_level(name: string, graph: RawGraph): void;
}

/**
 * Every `op` that a request may have.
 */
export function ops(): string[];

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_rawgraph_free: (a: number, b: number) => void;
    readonly __wbg_rawworld_free: (a: number, b: number) => void;
    readonly ops: () => [number, number];
    readonly rawgraph_new: (a: number, b: number) => [number, number, number];
    readonly rawworld_answer: (a: number, b: number, c: number) => [number, number];
    readonly rawworld_new: (a: number) => number;
    readonly rawworld_path: (a: number, b: number, c: number, d: number, e: number, f: number, g: number, h: number, i: number) => [number, number, number, number];
    readonly rawworld_set_level: (a: number, b: number, c: number, d: number) => void;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __externref_drop_slice: (a: number, b: number) => void;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
