// The controls around the editor: the examples, the language, the level, the passes and the options.

import { report } from "../data.js";
import { button, byId, html, menu, setChildren } from "../dom.js";
import { amend, currentFragment, go, placeOf, state } from "../state.js";
import { compiled } from "./program.js";
import { textField } from "./question.js";
import { lastEdited, openProgram } from "./work.js";

/** @typedef {{title: string, place: Partial<import("../state.js").State>}} Example */

const LEVELS = ["0", "1", "2"].map((level) => [level, `-O${level}`]);
const LANGUAGES = [
  ["c", "C"],
  ["sy", "SysY"],
  ["ir", "IR"],
];

/** @type {string[]} The passes of the last report that had them. */
let running = [];

/** @param {string} id */
function selectOf(id) {
  return /** @type {HTMLSelectElement} */ (byId(id));
}

/** A switch for each pass that runs, or would. */
function drawSwitches() {
  const off = state.off.split(",").filter(Boolean);
  if (report.parts.includes("passes")) running = Object.keys(report.passes);
  const names = [...new Set([...running, ...off])].sort();
  const switches = names.map((name) => {
    const change = () => {
      const others = state.off.split(",").filter((other) => other && other !== name);
      go({ off: String(box.checked ? others : [...others, name]) });
    };
    const box = /** @type {HTMLInputElement} */ (
      document.getElementById(`switch-${name}`) ??
        html("input", { id: `switch-${name}`, type: "checkbox", change })
    );
    box.checked = !off.includes(name);
    return (
      box.parentElement ?? html("label", { title: report.passes[name]?.summary }, box, ` ${name}`)
    );
  });
  setChildren(byId("switches"), switches);
  byId("passes").textContent = off.length > 0 ? `Passes (${off.length} off)` : "Passes";
}

function saveReport() {
  const href = URL.createObjectURL(new Blob([compiled.page], { type: "text/html" }));
  html("a", { href, download: `${compiled.file.split("/").at(-1)}.html` }).click();
  URL.revokeObjectURL(href);
}

async function copyLink() {
  const isCopied = await navigator.clipboard
    ?.writeText(new URL(currentFragment(), location.href).href)
    .then(
      () => true,
      () => false,
    );
  byId("link").textContent = isCopied ? "Copied" : "Copy the address bar";
  setTimeout(() => byId("link").replaceChildren("Copy link"), 3000);
}

/** @param {Example[]} examples */
export function startToolbar(examples) {
  const titles = [
    ["", "Open an example…"],
    ["own", "The program that you last edited"],
    ...examples.map(({ title }, index) => [String(index), title]),
  ];
  const open = (/** @type {string} */ choice) =>
    choice &&
    openProgram(choice === "own" ? placeOf(lastEdited()) : examples[Number(choice)].place);
  const rename = (/** @type {string} */ extension) =>
    amend({ file: state.file.replace(/\.[^.]*$|$/, `.${extension}`) });
  const saver = button("save", "Save report", saveReport, { title: "One file that works offline" });
  byId("programs").append(menu("example", "Examples", titles, "", open));
  byId("sharing").append(button("link", "Copy link", copyLink), saver);
  byId("choices").prepend(
    menu("language", "Language", LANGUAGES, "c", rename),
    menu("level", "Level", LEVELS, "2", (level) => go({ level })),
  );
  byId("choices").append(
    html(
      "label",
      { class: "wide" },
      "Options ",
      textField("input", "options", { placeholder: "such as --fast-math" }),
    ),
  );
  addEventListener("moved", () => {
    const opened = examples.findIndex(({ place }) => place.code === state.code);
    selectOf("example").value = opened < 0 ? "" : String(opened);
    selectOf("example").options[1].disabled = lastEdited() === "";
    selectOf("level").value = state.level;
    selectOf("language").value = /\.(sy|ir)$/.exec(state.file)?.[1] ?? "c";
    saver.disabled = !compiled.isSound || compiled.page === "";
    drawSwitches();
  });
}
