// What the back end makes of the last stage: Cranelift's IR beside the machine code.

import { codeRow, listing } from "./code.js";
import { report } from "./data.js";
import { html } from "./dom.js";
import { isShown } from "./state.js";

export function machineView() {
  const sections = report.machine
    .filter(({ origin }) => isShown(origin))
    .map(({ name, clif, assembly }, index) => {
      const columns = [clif, assembly].map((lines, side) => {
        const title = side ? "Machine code" : "Cranelift's IR";
        return html(
          "div",
          {},
          html("h4", {}, title),
          listing(
            `machine-${index}-${side}`,
            title,
            lines.map((line) => codeRow(line, name)),
          ),
        );
      });
      return html(
        "section",
        { class: "machine" },
        html("h3", {}, html("code", {}, `@${name}`)),
        html("div", { class: "columns" }, columns),
      );
    });
  return [html("h2", {}, "The code after the last pass"), ...sections];
}
