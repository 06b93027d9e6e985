// Three guards cross the sample depot, seen from above. Serve this folder with the package and depot.graph in it.
import { Graph, World } from "waypoint-nodegraph";

const world = new World(await Graph.load(fetch("depot.graph")));
const guards = ["ann", "bob", "cat"];
guards.forEach((id, i) => world.add_follower({ id, at: [-1000 + 50 * i, -500, 0], to: "stair_foot", speed: 320 }));

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const output = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
pen.setTransform(0.5, 0, 0, -0.5, canvas.width / 2, canvas.height / 2);

canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const { x, y } = pen.getTransform().inverse().transformPoint({ x: offsetX, y: offsetY });
  const { at } = world.nearest_floor({ at: [x, y, 0], radius: 100 });
  if (at) guards.forEach((id) => world.steer({ id, to: at }));
});

/** @type {(at: number[], radius: number, colour: string) => void} */
const dot = ([x, y], radius, colour) => {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
};

const { nodes } = world.describe();
for (let before = await new Promise(requestAnimationFrame); ;) {
  const now = await new Promise(requestAnimationFrame);
  const { followers } = world.step({ seconds: Math.min((now - before) / 1000, 0.1) });
  before = now;
  pen.clearRect(-canvas.width, -canvas.height, 2 * canvas.width, 2 * canvas.height);
  for (const { at } of nodes) dot(at, 8, "grey");
  for (const { at, door } of followers) {
    if (door) world.set({ gate: door, open: true });
    dot(at, 16, "darkorange");
  }
  output.value = followers.map(({ id, activity }) => `${id}: ${activity}`).join(", ");
}
