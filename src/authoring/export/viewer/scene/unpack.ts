import type { Scene } from "../protocol";

export const gunzip = (packed: Blob): Promise<ArrayBuffer> =>
  new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();

export async function unpackScene(packed: Blob): Promise<Scene> {
  const bytes = await gunzip(packed);
  const length = new DataView(bytes).getUint32(0, true);
  const scene = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length)));
  const attach = (owner: Record<string, unknown>, floats: string[], integers: string[]) => {
    for (const key of [...floats, ...integers]) {
      const [offset, count] = owner[key] as number[];
      owner[key] = new (floats.includes(key) ? Float32Array : Uint32Array)(bytes, 4 + length + offset, count);
    }
  };
  if (scene.level) attach(scene.level, ["vertices"], ["owners", "indices"]);
  for (const hull of scene.hulls) {
    attach(hull, ["rests", "strokeEnds", "covered", "uncovered"], ["strokeStyles", "links"]);
  }
  return scene;
}
