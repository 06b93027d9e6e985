/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLInputElement} */
export const input = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Strings become text nodes, so a name from a map is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(made: HTMLElement, colour: string) => HTMLElement} */
export function tinted(made, colour) {
  made.style.setProperty("--swatch", colour);
  return made;
}

/** @type {(title: string, detail: string, colour: string, onclick: () => void) => HTMLElement} */
export const entry = (title, detail, colour, onclick) =>
  tinted(element("button", { onclick }, title, element("small", {}, detail)), colour);

/** @type {(title: string, entries: HTMLElement[]) => HTMLElement[]} */
export const section = (title, entries) =>
  entries.length ? [element("h2", {}, title), element("div", { className: "list" }, ...entries)] : [];

/** @type {(title: string, ...content: (HTMLElement | string)[]) => void} */
export function showDetails(title, ...content) {
  const parts = content.map((part) => (typeof part === "string" ? element("p", {}, part) : part));
  byId("details").replaceChildren(element("h3", {}, title), ...parts);
  byId("details").hidden = false;
}
