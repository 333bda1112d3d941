// Finding, making and fetching. Fetched text only ever enters the page as text.

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function find(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}`);
  return found;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function findAll(parent, selector) {
  return [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {(string | Node)[]} children
 */
export function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

/**
 * A colour of the style sheet, which follows the reader's choice of light or dark.
 * @param {string} name
 */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Fails with the portal's own explanation.
 * @param {string} address
 * @param {AbortSignal} [signal]
 */
export async function ask(address, signal) {
  const response = await fetch(address, { signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("the portal cannot be reached");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.detail ?? `the portal answers with status ${response.status}`);
}

/**
 * Loads a library that few maps need. Each is a plain script, which defines one global of its name.
 * @param {string} name
 * @returns {Promise<any>}
 */
export async function library(name) {
  await import(`./${name}.js`);
  return Reflect.get(globalThis, name);
}

/**
 * A message as a sentence. A name or address at its start stays as it is.
 * @param {unknown} error
 */
export function explain(error) {
  const message = error instanceof Error ? error.message : String(error);
  const start = message.replace(/^\p{Ll}(?=[\p{Ll}']*[,;.?!]*( |$))/u, (letter) => letter.toUpperCase());
  return `${start}${message.endsWith(".") ? "" : "."}`;
}
