// The light and the dark theme, and remembering things from one visit to the next.

import { byId } from "./dom.js";

/**
 * Reads a text, after writing it if one is given. A browser may refuse both.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 * @param {string} [text]
 */
export function stored(store, key, text) {
  try {
    if (text !== undefined) window[store].setItem(`loupec ${key}`, text);
    return window[store].getItem(`loupec ${key}`);
  } catch {
    return null;
  }
}

export function startTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = stored("localStorage", "theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    stored("localStorage", "theme", dataset.theme);
  });
}
