// The report: one program, whose facts the compiler has written into the page.

import { costView } from "./cost.js";
import { loadReport, report } from "./data.js";
import { byId } from "./dom.js";
import { REPORT_VIEWS, startFrame } from "./frame.js";
import { drawSource } from "./source.js";
import { placeOf, redraw, state } from "./state.js";

function arrive() {
  Object.assign(state, placeOf(location.hash));
  redraw();
}

loadReport(JSON.parse(byId("data").textContent ?? ""));
document.title = `${report.file} · loupec`;
byId("title").textContent = report.file;

/** @type {Record<string, boolean>} */
const isAbsent = {
  nests: report.nests.length === 0 && report.parts.length > 1,
  machine: report.machine.length === 0,
  cost: report.stages[0].cost === null,
};
/** @type {import("./frame.js").View[]} */
const everyView = [
  ...REPORT_VIEWS,
  { name: "cost", title: "Cost", draw: () => costView(report.stages) },
];
startFrame(
  everyView.filter(({ name, part }) => !isAbsent[name] && report.parts.includes(part ?? "passes")),
  drawSource,
);
addEventListener("popstate", arrive);
arrive();
