// What the back ends make of the last stage: their own IR beside the machine code.

import { whereabouts } from "./changes.js";
import { codeRow, listing } from "./code.js";
import { finalBody, report } from "./data.js";
import { html } from "./dom.js";
import { isShown } from "./state.js";

export function machineView() {
  const sections = report.machine
    .filter(({ origin }) => isShown(origin))
    .map(({ name, isKernel, clif, assembly }, index) => {
      const mir = isKernel && report.kernels.find((kernel) => kernel.name === name)?.mir;
      const titles = [mir ? "Our own back end's machine IR" : "Cranelift's IR", "Machine code"];
      const body = finalBody(name);
      const columns = [mir || clif, assembly].map((lines, side) => {
        const rows = lines.map((line) => codeRow(line, body, { isPlain: true }));
        const code = listing(`machine-${index}-${side}`, titles[side], rows);
        return html("div", {}, html("h4", {}, titles[side]), code);
      });
      return html(
        "section",
        { class: "machine" },
        html("h3", {}, html("code", {}, `@${name}`)),
        html("div", { class: "columns" }, columns),
      );
    });
  return [
    html("h2", {}, "The code after the last pass"),
    whereabouts(report.stages.length - 1),
    ...sections,
  ];
}
