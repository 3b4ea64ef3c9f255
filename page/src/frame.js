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
 * @property {boolean} [isStaged] Whether it shows the pass that is open.
 */

/** @type {View[]} */
export const REPORT_VIEWS = [
  { name: "changes", title: "IR", draw: changesView, isStaged: true },
  { name: "flow", title: "Control flow", draw: () => graphsView(false), isStaged: true },
  { name: "dominators", title: "Dominators", draw: () => graphsView(true), isStaged: true },
  { name: "nests", title: "Loop nests", draw: () => nestsView() },
  { name: "machine", title: "Machine code", draw: machineView },
  { name: "registers", title: "Registers", draw: registersView },
];

/** What the view was last drawn from, what it was about, and what was followed in it. */
const drawn = { report, place: "", subject: "", followed: "" };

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
  const scrolls = scrollers().map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  // The program changes with each key, but what is shown of it only once it has been compiled.
  const place = JSON.stringify({ ...state, line: 0, value: "", code: "" });
  const subject = `${view.name} ${state.pass} ${state.function} ${state.nest} ${report.file}`;
  const followed = `${state.line} ${state.value}`;
  if (place === drawn.place && report === drawn.report) {
    lightUp();
  } else {
    forgetLights();
    setChildren(pane, view.draw());
    for (const [index, scroller] of scrollers().entries()) {
      const [left, top] = (subject === drawn.subject && scrolls[index]) || [0, 0];
      scroller.scrollTo(left, top);
    }
  }
  if (view.name !== "nests" && (subject !== drawn.subject || followed !== drawn.followed)) {
    for (const part of [...pane.querySelectorAll(".machine .code"), pane])
      reveal(part, subject === drawn.subject);
  }
  Object.assign(drawn, { report, place, subject, followed });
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
    for (const [index, tab] of tabs.entries()) tab.ariaCurrent = String(views[index] === view);
    if (report !== drawn.report)
      functionMenu().replaceChildren(
        ...["", ...report.functions].map((name) => new Option(name || "all", name)),
      );
    functionMenu().value = shownFunction();
    const isStaged = Boolean(view.isStaged) && report.stages.length > 0;
    byId("timeline").hidden = !isStaged;
    if (isStaged) drawTimeline();
    drawView(view);
    drawSource(isStaged ? remarksOf(openStage()) : []);
    if (focused?.id && !focused.isConnected)
      document.getElementById(focused.id)?.focus({ preventScroll: true });
  });
  addEventListener("keydown", onKey);
  functionMenu().addEventListener("change", () => go({ function: functionMenu().value }));
  startTheme();
}
