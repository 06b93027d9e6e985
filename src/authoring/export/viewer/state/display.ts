// What the user has chosen to see. None of it is saved in the map.
import { computed, signal, type Signal } from "libraries";
import { highestFloor, hull, scene } from "../scene/current";
import { inches } from "../scene/units";

export const showsRoofs = signal(false);
export const showsClips = signal(true);
export const showsNames = signal(true);
export const showsXray = signal(true);
export const showsFloor = signal(true);
export const showsHelp = signal(false);

// In a narrow window the sidebar covers the tools.
const narrow = matchMedia("(width <= 820px)");
export const showsSidebar = signal(!narrow.matches);
narrow.onchange = () => (showsSidebar.value = !narrow.matches);

export const hiddenMoves = signal<number[]>([]);
export const hiddenVolumes = signal<string[]>([]);

export function flip(flag: Signal<boolean>): void {
  flag.value = !flag.value;
}

export const toggled = <Item>(items: Item[], item: Item): Item[] =>
  items.includes(item) ? items.filter((each) => each !== item) : [...items, item];

/** The height at which the user has cut the level and the graph. */
export const chosenSlice = signal<number | null>(null);

let highestSoFar = -Infinity;
/** Just above the nodes. It never falls, or deleting a storey's last node would hide that storey. */
export const automaticSlice = computed(() => (highestSoFar = Math.max(highestSoFar, highestFloor.value + inches(60))));
export const levelSlice = computed(() => chosenSlice.value ?? (showsRoofs.value ? Infinity : automaticSlice.value));
/** Air nodes above the automatic slice stay in view. */
export const graphSlice = computed(() => chosenSlice.value ?? Infinity);
/** Roofs show above this height. So raising the slice uncovers a storey that has no nodes yet. */
export const roofsFrom = computed(() => (showsRoofs.value ? -Infinity : automaticSlice.value));

export const GATE_STATES = ["open", "closed", "locked"] as const;
export type GateState = (typeof GATE_STATES)[number];

/** The states that the user is trying, by the gate's name. */
export const triedGates = signal(new Map<string, GateState>());

export function startingState(gate: number): GateState {
  return scene.value.gates[gate].open ? "open" : hull.value.lockedGates[gate] ? "locked" : "closed";
}

export const gateState = (gate: number): GateState =>
  triedGates.value.get(scene.value.gates[gate].name) ?? startingState(gate);

export function tryGate(gate: number, state: GateState): void {
  const [tried, { name }] = [new Map(triedGates.value), scene.value.gates[gate]];
  if (state === startingState(gate)) tried.delete(name);
  else tried.set(name, state);
  triedGates.value = tried;
}

/** The tried states of the gates that the map still has. */
export const changedGates = computed(() =>
  [...triedGates.value].filter(([gate]) => scene.value.gates.some(({ name }) => name === gate)),
);
