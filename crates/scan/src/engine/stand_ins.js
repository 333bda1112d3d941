// The browser and the map libraries as a page's scripts meet them in the sandbox. Every name that the
// scripts do not define is a stand-in, which reports each call and assignment as one line of code.

/**
 * @param {Record<string, string>} address The parts of the page's address, as `location` names them.
 * @param {(code: string, stack: string) => void} report
 * @param {(encoded: string) => string} decodeBase64
 * @returns {() => boolean} Runs one function that waits for an event, and says whether there was one.
 */
// eslint-disable-next-line no-unused-vars
function furnish(address, report, decodeBase64) {
  const UNKNOWN = "\u0001";
  const MAX_DEPTH = 4;
  const MAX_ENTRIES = 100;
  // Scripts test for these to choose a module system, or to wait for a promise.
  const ABSENT = new Set(["module", "exports", "amd", "__esModule", "toJSON"]);
  const quote = JSON.stringify;
  const standIns = new WeakSet();
  /** @type {Set<Function>} */
  const handlers = new Set();
  const nextHandler = handlers.values();

  /**
   * Writes a value as code, and keeps the functions in it to be called later.
   * @param {any} value
   * @param {number} depth
   * @returns {string}
   */
  function asCode(value, depth) {
    if (typeof value === "string" || typeof value === "number") return quote(value);
    if (!value || standIns.has(value) || value === globalThis || depth > MAX_DEPTH) return "null";
    if (typeof value === "function") handlers.add(value);
    if (typeof value !== "object") return "null";
    if (Array.isArray(value)) return `[${value.slice(0, MAX_ENTRIES).map((item) => asCode(item, depth + 1))}]`;
    const names = Object.keys(value).slice(0, MAX_ENTRIES);
    return `{${names.map((name) => `${quote(name)}:${asCode(value[name], depth + 1)}`)}}`;
  }

  /** @param {string} code */
  function record(code) {
    if (code.includes("/")) report(code, new Error().stack ?? "");
  }

  /** @param {string[]} path */
  const nameOf = (path) => `window${path.map((name) => `[${quote(name)}]`).join("")}`;

  /**
   * @param {string[]} path
   * @param {any[]} values
   */
  function call(path, values) {
    record(`${nameOf(path)}(...${asCode(values, 0)});`);
    return standIn([]);
  }

  /**
   * @param {string[]} path
   * @param {Record<string | symbol, any>} known
   * @returns {any}
   */
  function standIn(path, known = {}) {
    const members = Object.assign(Object.create(null), known);
    const proxy = new Proxy(function () {}, {
      get(_, name) {
        if (name in members) return members[name];
        if (name === Symbol.toPrimitive || name === "toString") return () => UNKNOWN;
        if (name === Symbol.iterator) return () => [][Symbol.iterator]();
        if (typeof name === "symbol" || ABSENT.has(name)) return undefined;
        return (members[name] = standIn([...path.slice(-2), name]));
      },
      set(_, name, value) {
        members[name] = value;
        record(`${nameOf([...path, String(name)])} = ${asCode(value, 0)};`);
        return true;
      },
      apply: (_, __, values) => call(path, values),
      construct: (_, values) => call(path, values),
    });
    standIns.add(proxy);
    return proxy;
  }

  /** @param {any[]} values The arguments of AMD's `require` or `define`. */
  function loadModules(...values) {
    /** @type {unknown[]} */
    const names = values.find(Array.isArray) ?? [];
    const factory = values.find((value) => typeof value === "function");
    if (factory) handlers.add(() => factory(...names.map((name) => standIn(String(name).split("/")))));
    return standIn(String(values[0]).split("/"));
  }

  const location = standIn(["location"], { ...address, [Symbol.toPrimitive]: () => address.href });
  const document = standIn(["document"], { location, URL: address.href });
  const window = globalThis;
  Object.assign(window, { window, self: window, top: window, parent: window, location, document });
  Object.assign(window, { require: loadModules, define: loadModules, atob: decodeBase64 });
  const builtIn = new Set(Object.keys(window));
  const undeclared = standIn([]);
  Object.setPrototypeOf(window, new Proxy({}, { has: () => true, get: (_, name) => undeclared[name] }));

  let handled = 0;
  return () => {
    // Any global function may be the handler of a button.
    if (handled === 0) {
      for (const [name, value] of Object.entries(window)) if (!builtIn.has(name)) asCode(value, MAX_DEPTH - 1);
    }
    if (handled === handlers.size) return false;
    handled += 1;
    /** @type {Function} */ (nextHandler.next().value).call(standIn([]), standIn([]), standIn([]));
    return true;
  };
}
