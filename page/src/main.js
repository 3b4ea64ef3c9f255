// Drawing the page from the reader's place, and moving that place.

import { changesView } from "./changes.js";
import { costView } from "./cost.js";
import { report } from "./data.js";
import { button, byId, html } from "./dom.js";
import { graphsView } from "./graphs.js";
import { machineView } from "./machine.js";
import { nestsView } from "./nests.js";
import { registersView } from "./registers.js";
import { drawSource } from "./source.js";
import { go, readFragment, state } from "./state.js";
import { drawTimeline, stepPass } from "./timeline.js";

/** @type {{name: string, title: string, draw: () => import("./dom.js").Child[], isAbsent?: boolean}[]} */
const ALL_VIEWS = [
  { name: "changes", title: "IR", draw: changesView },
  { name: "flow", title: "Control flow", draw: () => graphsView(false) },
  { name: "dominators", title: "Dominators", draw: () => graphsView(true) },
  { name: "nests", title: "Loop nests", draw: nestsView, isAbsent: report.nests.length === 0 },
  {
    name: "machine",
    title: "Machine code",
    draw: machineView,
    isAbsent: report.machine.length === 0,
  },
  { name: "registers", title: "Registers", draw: registersView },
  { name: "cost", title: "Cost", draw: costView, isAbsent: report.stages[0].cost === null },
];
const VIEWS = ALL_VIEWS.filter(({ isAbsent }) => !isAbsent);

const functionChoice = /** @type {HTMLSelectElement} */ (byId("function"));

/** What the view showed when it was last drawn, and what was followed in it. */
const drawn = { subject: "", followed: "" };

function draw() {
  const focused = document.activeElement?.id;
  const pane = byId("view");
  const scrolls = [pane, ...pane.querySelectorAll(".scroll")].map(({ scrollTop, scrollLeft }) => [
    scrollLeft,
    scrollTop,
  ]);
  const view = VIEWS.find(({ name }) => name === state.view) ?? VIEWS[0];
  const tabs = VIEWS.map(({ name, title }) =>
    button(`view-${name}`, title, () => go({ view: name }), {
      "aria-current": name === view.name && "page",
    }),
  );
  functionChoice.value = state.function;
  byId("views").replaceChildren(...tabs);
  pane.replaceChildren(html("div", {}, view.draw()));
  drawTimeline();
  drawSource();

  const now = {
    subject: `${view.name} ${state.pass} ${state.function}`,
    followed: `${state.line} ${state.value}`,
  };
  for (const [index, element] of [pane, ...pane.querySelectorAll(".scroll")].entries()) {
    const [left, top] = (now.subject === drawn.subject && scrolls[index]) || [0, 0];
    element.scrollTo(left, top);
  }
  if (now.subject !== drawn.subject || now.followed !== drawn.followed) {
    for (const part of [...pane.querySelectorAll(".machine .code"), pane]) reveal(part);
  }
  Object.assign(drawn, now);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * Scrolls to what is followed, unless some of it is in sight.
 * @param {Element} part
 */
function reveal(part) {
  const { top, bottom } = part.getBoundingClientRect();
  const lit = [
    ...part.querySelectorAll(".row.defines, .row.followed, .band.defines, .band.followed"),
  ];
  const boxes = lit.map((element) => element.getBoundingClientRect());
  if (boxes.length > 0 && !boxes.some((box) => box.top >= top && box.bottom <= bottom)) {
    part.scrollBy(0, boxes[0].top - (2 * top + bottom) / 3);
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping =
    event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.key === "ArrowRight") stepPass(1);
  else if (event.key === "ArrowLeft") stepPass(-1);
  else if (event.key === "Escape") go({ line: 0, value: "", within: "" });
  else return;
  event.preventDefault();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function start() {
  document.title = `${report.file} · loupec`;
  byId("title").textContent = report.file;
  const origins = new Set(["", ...report.bodies.map(({ origin }) => origin)]);
  for (const origin of origins) functionChoice.append(new Option(origin || "all", origin));
  functionChoice.addEventListener("change", () => go({ function: functionChoice.value }));
  byId("theme").addEventListener("click", switchTheme);
  addEventListener("keydown", onKey);
  addEventListener("moved", draw);
  addEventListener("hashchange", () => {
    readFragment();
    draw();
  });
  readFragment();
  draw();
}

start();
