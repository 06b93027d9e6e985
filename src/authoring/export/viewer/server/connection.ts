// Keeps the page's scene the same as the server's.
import { computed, signal } from "libraries";
import type { Status } from "../protocol";
import { loaded } from "../scene/current";
import { unpackScene } from "../scene/unpack";
import { say } from "../state/messages";
import { Refused, request } from "./requests";

const RETRY_MILLISECONDS = 1000;

export const connection = signal<"none" | "open" | "lost" | "refused">("none");
export const status = signal<Status | null>(null);
export const isLive = computed(() => status.value !== null);
export const isEditable = computed(() => Boolean(status.value?.editing));

let loading: Promise<void> | null = null;

async function loadScene(): Promise<void> {
  const level = loaded.value?.level ?? null;
  const response = await request(level ? `scene?level=${encodeURIComponent(level.id)}` : "scene");
  const next = await unpackScene(await response.blob());
  loaded.value = { ...next, level: next.level ?? level };
}

/** Returns once the page has that generation of the scene, or a later one. */
export async function catchUp(generation: number): Promise<void> {
  while ((loaded.value?.generation ?? 0) < generation) await (loading ??= loadScene().finally(() => (loading = null)));
}

export async function followServer(): Promise<never> {
  for (;;) {
    try {
      const known = connection.value === "open" && status.value;
      const next: Status = await (await request(known ? `status?after=${known.version}` : "status")).json();
      await catchUp(next.generation);
      const [before, now] = [status.value?.editing, next.editing];
      if (connection.value === "lost") say("good", "Connected again.");
      else if (before && now && before.reloads !== now.reloads && !next.errors.length) {
        say("good", "The map changed on disk. The page shows it as it is now.");
      }
      status.value = next;
      connection.value = "open";
    } catch (error) {
      connection.value = error instanceof Refused ? "refused" : "lost";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}
