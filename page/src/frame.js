// What the report and the playground share: the tabs, the view, the timeline and the keys.

import { changesView } from "./changes.js";
import { report } from "./data.js";
import { button, byId, setChildren } from "./dom.js";
import { followLine, forgetLights, lightUp, reveal } from "./follow.js";
import { graphsView } from "./graphs.js";
import { machineView } from "./machine.js";
import { nestsView } from "./nests/view.js";
import { registersView } from "./registers.js";
import { remarksOf } from "./remarks.js";
import { go, openStage, shownFunction, state } from "./state.js";
import { startTheme } from "./theme.js";
import { drawTimeline, stepPass } from "./timeline.js";

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} title
 * @property {() => import("./dom.js").Child[]} draw
 * @property {"passes" | "nests" | "machine"} [part] The part of the report that it is drawn from.
 */

/** @type {View[]} */
export const REPORT_VIEWS = [
  { name: "changes", title: "IR", draw: changesView, part: "passes" },
  { name: "flow", title: "Control flow", draw: () => graphsView(false), part: "passes" },
  { name: "dominators", title: "Dominators", draw: () => graphsView(true), part: "passes" },
  { name: "nests", title: "Loop nests", draw: () => nestsView(), part: "nests" },
  { name: "machine", title: "Machine code", draw: machineView, part: "machine" },
  { name: "registers", title: "Registers", draw: registersView, part: "machine" },
];

/** What the view was last drawn from, what it was about, and what was followed in it. */
const drawn = { place: "", subject: "", followed: "" };

/** The boxes that have been scrolled. Asking each where it is would have all of them laid out. */
const scrolled = new WeakSet();

/** Has the view drawn again at the next move, even if that changes nothing. */
export function outdateView() {
  drawn.place = "";
}

function functionMenu() {
  return /** @type {HTMLSelectElement} */ (byId("function"));
}

/** @param {View} view */
function drawView(view) {
  const pane = byId("view");
  const scrollers = () => [pane, ...pane.querySelectorAll(".scroll")];
  // The program changes with each key, but what is shown of it only once it has been compiled.
  const place = JSON.stringify({ ...state, line: 0, value: "", code: "" });
  const subject = `${view.name} ${state.pass} ${state.function} ${state.nest} ${report.file} ${report.parts.includes(view.part ?? "")}`;
  const followed = `${state.line} ${state.value}`;
  if (place === drawn.place && subject === drawn.subject) {
    lightUp();
  } else {
    const scrolls = scrollers().map((it) =>
      scrolled.has(it) ? [it.scrollLeft, it.scrollTop] : null,
    );
    forgetLights();
    setChildren(pane, view.draw());
    if (subject !== drawn.subject) pane.scrollTo(0, 0);
    for (const [index, scroller] of subject === drawn.subject ? scrollers().entries() : []) {
      const [left, top] = scrolls[index] ?? [];
      if (left || top) scroller.scrollTo(left, top);
    }
  }
  if (view.name !== "nests" && (subject !== drawn.subject || followed !== drawn.followed)) {
    for (const part of [...pane.querySelectorAll(".machine .code"), pane])
      reveal(part, subject === drawn.subject);
  }
  Object.assign(drawn, { place, subject, followed });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping =
    target.isContentEditable || target.matches("input:not([type=checkbox]), textarea");
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const direction = event.key === "ArrowRight" ? 1 : event.key === "ArrowLeft" ? -1 : 0;
  // In a menu too, which still has the keys for up and down.
  if (direction !== 0 && !byId("timeline").hidden) {
    stepPass(direction);
    event.preventDefault();
  } else if (event.key === "Escape") {
    followLine(0);
  }
}

/**
 * From now on, draws the page after each move.
 * @param {View[]} views
 * @param {(remarks: import("./data.js").Remark[]) => void} drawSource
 */
export function startFrame(views, drawSource) {
  const tabs = views.map(({ name, title }) =>
    button(`view-${name}`, title, () => go({ view: name })),
  );
  byId("views").append(...tabs);
  addEventListener("moved", () => {
    const focused = document.activeElement;
    const view = views.find(({ name }) => name === state.view) ?? views[0];
    const functions = ["", ...report.functions];
    for (const [index, tab] of tabs.entries()) tab.ariaCurrent = String(views[index] === view);
    if (String([...functionMenu().options].map(({ value }) => value)) !== String(functions))
      functionMenu().replaceChildren(...functions.map((name) => new Option(name || "all", name)));
    functionMenu().value = shownFunction();
    const isStaged = view.part === "passes" && report.parts.includes("passes");
    byId("timeline").hidden = !isStaged;
    if (isStaged) drawTimeline();
    drawView(view);
    drawSource(isStaged ? remarksOf(openStage()) : []);
    if (focused?.id && !focused.isConnected)
      document.getElementById(focused.id)?.focus({ preventScroll: true });
  });
  addEventListener("keydown", onKey);
  addEventListener("scroll", ({ target }) => target && scrolled.add(target), true);
  functionMenu().addEventListener("change", () => go({ function: functionMenu().value }));
  startTheme();
}
