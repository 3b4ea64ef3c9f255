// What the browser keeps from one visit, or one reload, to the next. It may refuse to keep anything.

/** @typedef {"localStorage" | "sessionStorage"} Store */

/**
 * @param {Store} store
 * @param {string} key
 * @param {string} text
 */
export function remember(store, key, text) {
  try {
    window[store].setItem(`loupec ${key}`, text);
  } catch {}
}

/**
 * @param {Store} store
 * @param {string} key
 */
export function recall(store, key) {
  try {
    return window[store].getItem(`loupec ${key}`) ?? "";
  } catch {
    return "";
  }
}
