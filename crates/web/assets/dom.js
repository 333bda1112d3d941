// Finding, making and fetching. Fetched text only ever enters the page as text.

const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 1500;
const plainFetch = fetch.bind(globalThis);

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
 * For what is painted on a canvas, which no style sheet reaches.
 * @param {() => void} paint Runs now, and whenever the reader changes between light and dark.
 */
export function inEachTheme(paint) {
  paint();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
}

/**
 * Fails with the portal's own explanation, and its status as the cause. While the portal waits for another server it
 * answers 202, so that the browser's few connections stay free, and is asked again.
 * @param {string} address
 * @param {AbortSignal} [signal]
 * @param {string | null} [range] The bytes that are wanted, as a `Range` header.
 */
export async function ask(address, signal, range) {
  const headers = { Prefer: "respond-async", ...(range && { Range: range }) };
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause = Math.min(1.4 * pause, LONGEST_PAUSE_MILLISECONDS)) {
    const response = await plainFetch(address, { signal, headers }).catch((error) => {
      throw signal?.aborted ? error : new Error("the portal cannot be reached");
    });
    if (!response.ok) {
      const problem = await response.json().catch(() => ({}));
      throw new Error(problem.detail ?? `the portal answers with status ${response.status}`, { cause: response.status });
    }
    if (response.status !== 202) return response;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** For a library that fetches ranges by itself and takes no other `fetch`: from now on, it waits as `ask` does. */
export function askForAllRanges() {
  globalThis.fetch = (address, options) => {
    const range = new Headers(options?.headers).get("Range");
    return range ? ask(String(address), undefined, range) : plainFetch(address, options);
  };
}

/**
 * Whether the same request may succeed later.
 * @param {unknown} error
 */
export function mayPass(error) {
  return !(error instanceof Error && (error.cause === 400 || error.cause === 404));
}

/** @param {string} address */
export async function askPage(address) {
  return new DOMParser().parseFromString(await (await ask(address)).text(), "text/html");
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
