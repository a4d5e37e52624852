// Builds and updates the page. Strings only ever become text nodes, so nothing in a message can become markup.

/** @typedef {(event: any) => unknown} Listener */
/** @typedef {Record<string, string | number | boolean | undefined | Listener>} Attributes */

/** @type {WeakMap<EventTarget, Record<string, Listener>>} */
const listeners = new WeakMap();

/** @param {Event} event */
const dispatch = (event) => event.currentTarget && listeners.get(event.currentTarget)?.[event.type]?.(event);

/** @type {(element: Element, own: Record<string, Listener>) => void} */
function listen(element, own) {
  listeners.set(element, own);
  for (const name of Object.keys(own)) element.addEventListener(name, dispatch);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  /** @type {Record<string, Listener>} */
  const own = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") own[name] = value;
    else if (value !== false && value !== undefined)
      element.setAttribute(name, value === true ? "" : `${value}`);
  }
  listen(element, own);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => Element} */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// The user and a running action set these, and a refresh leaves them alone.
const LIVE_ATTRIBUTES = ["open", "aria-busy"];

/** @type {(node: Node) => string} */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;

/** @type {(old: Element, next: Element) => void} */
function adopt(old, next) {
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (LIVE_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (old instanceof HTMLInputElement) old.checked = next.hasAttribute("checked");
  listen(old, listeners.get(next) ?? {});
  merge(old, [...next.childNodes]);
}

/** @type {(parent: Node, wanted: Node[]) => void} */
function merge(parent, wanted) {
  const staying = new Set(wanted.map(identity));
  for (const old of [...parent.childNodes]) if (!staying.has(identity(old))) old.remove();
  wanted.forEach((next, index) => {
    const old = parent.childNodes[index];
    if (!old || identity(old) !== identity(next)) parent.insertBefore(next, old ?? null);
    else if (old instanceof Element && next instanceof Element) adopt(old, next);
    else if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** Remembers the focus. The result puts it back: on that element, on its successor, or else on `fallback`.
 * @type {(fallback: () => Element | null) => () => void} */
export function holdFocus(fallback) {
  const held = document.activeElement;
  const key = held?.getAttribute("data-key");
  return () => {
    const successor = () => key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    const target = held?.isConnected ? held : successor() || fallback();
    if (!(target instanceof HTMLElement) || target === document.activeElement) return;
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  };
}

/**
 * Gives `parent` these newly made children, touching only what differs, so that a refresh disturbs no click,
 * selection or focus. An element never stands for another data-key than it was made with.
 * @type {(parent: Element, ...children: Child[]) => void}
 */
export function update(parent, ...children) {
  const restore = parent.contains(document.activeElement) && holdFocus(() => parent);
  merge(parent, [...h("div", {}, ...children).childNodes]);
  if (restore) restore();
}
