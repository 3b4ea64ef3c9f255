// The light and the dark theme.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

export function startTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = recall("localStorage", "theme");
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    remember("localStorage", "theme", dataset.theme);
  });
}
