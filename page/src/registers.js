// The view of our own back end: what it selected, and how it handed out the registers.

import { interferencePicture, intervalsPicture } from "./allocation.js";
import { whereabouts } from "./changes.js";
import { codeRow, listing } from "./code.js";
import { finalBody, report } from "./data.js";
import { figure, html, table, withCode } from "./dom.js";
import { isRemarkShown, remarkList } from "./remarks.js";
import { section } from "./section.js";
import { isShown } from "./state.js";

/** @import { Kernel } from "./data.js" */

/** With more, the bars push the instructions out of sight. */
const MOST_BARS = 48;
const MOST_OPEN_ROWS = 150;

/**
 * A section for each of a kernel's lists. A long one starts closed.
 * @param {Kernel} kernel
 * @param {string} title
 * @param {number} length
 * @param {() => HTMLElement} content
 */
function listSection({ name }, title, length, content) {
  const summary = html("summary", {}, title, " ", html("small", {}, `${length} rows`));
  const long = () => html("div", { class: "long" }, content());
  return section(`${name} ${title}`, length <= MOST_OPEN_ROWS, summary, long).element;
}

/** @param {string | null} register */
function homeCell(register) {
  return register ? html("code", {}, register) : "spilled";
}

/**
 * @param {Kernel} kernel
 * @param {number} index
 */
function liveness(kernel, index) {
  const { name, mir, intervals } = kernel;
  if (intervals.length <= MOST_BARS) {
    return [
      figure(intervalsPicture(kernel), [
        html("b", {}, "The machine IR and its live intervals."),
        " An instruction reads in the upper half of its row, and writes in the lower. A hollow bar is spilled.",
      ]),
    ];
  }
  const code = () => mir.map((line) => codeRow(line, finalBody(name)));
  const rows = () =>
    intervals.map(({ name, ranges, weight, register }) => [
      html("code", {}, name),
      ranges.map(([start, end]) => `[${start}, ${end})`).join(" "),
      String(weight ?? ""),
      homeCell(register),
    ]);
  return [
    listSection(kernel, "Machine IR", mir.length, () =>
      listing(`mir-${index}`, "Machine IR", code()),
    ),
    listSection(kernel, "Live intervals", intervals.length, () =>
      table("Live intervals", ["interval", "ranges", "weight", "register"], rows()),
    ),
  ];
}

/** @param {Kernel} kernel */
function interferenceFigure({ name, interference }) {
  if (interference === null) {
    const advice =
      "The interference graph is too large to draw. `loupec analyze interference` lists it.";
    return html("p", {}, withCode(advice));
  }
  return figure(interferencePicture(name, interference), [
    html("b", {}, "The interference graph."),
    " A solid edge joins two registers that are live together, and a dashed one the sides of a copy.",
  ]);
}

/**
 * @param {Kernel} kernel
 * @param {number} index
 */
function kernelSection(kernel, index) {
  const heading = html("h3", {}, html("code", {}, `@${kernel.name}`));
  if (kernel.declined) {
    const reason = withCode(`It is left to Cranelift: ${kernel.declined}.`);
    return html("section", {}, heading, html("p", {}, reason));
  }
  const steps = () =>
    kernel.steps.map(([position, interval, active, register, reason]) => [
      String(position),
      html("code", {}, interval),
      html("code", {}, active),
      homeCell(register),
      withCode(reason),
    ]);
  const caveat = "Cranelift compiles this, unless `--backend own` is given.";
  return html(
    "section",
    { class: "machine" },
    heading,
    !kernel.isAsked && html("p", {}, withCode(caveat)),
    liveness(kernel, index),
    interferenceFigure(kernel),
    listSection(kernel, "The linear scan", kernel.steps.length, () =>
      table("The linear scan", ["position", "interval", "active", "register", "reason"], steps()),
    ),
  );
}

export function registersView() {
  return [
    html("h2", {}, "Register allocation in our own back end, after the last pass"),
    remarkList(report.machineRemarks.filter(isRemarkShown)),
    whereabouts(report.stages.length - 1),
    ...report.kernels.filter(({ origin }) => isShown(origin)).map(kernelSection),
  ];
}
