// The passes in order. Runs of passes that changed nothing are folded away.

import { mentionsValue } from "./code.js";
import { bodyOf, difference, report } from "./data.js";
import { button, byId, html } from "./dom.js";
import { go, isShown, state } from "./state.js";

/** The idle stages that the reader has unfolded. */
const unfolded = new Set();

/** @param {number} index */
function changesIn(index) {
  return report.stages[index].step.filter(
    (change) => change.before !== change.after && isShown(bodyOf(change).origin),
  );
}

/** @param {number} index */
function isIdle(index) {
  return index > 0 && changesIn(index).length === 0;
}

/** @param {number} index */
function isOnTimeline(index) {
  return !isIdle(index) || unfolded.has(index) || index === state.pass;
}

/**
 * Whether a stage adds or removes code of the line or value that is followed.
 * @param {number} index
 */
function touchesFollowed(index) {
  if (state.line === 0 && state.value === "") return false;
  return changesIn(index).some((change) =>
    difference(change).some(
      ({ line, fate }) =>
        fate !== "kept" &&
        (state.value ? mentionsValue(line, bodyOf(change).name) : line[1] === state.line),
    ),
  );
}

/** @param {1 | -1} direction */
export function stepPass(direction) {
  let pass = state.pass + direction;
  while (report.stages[pass] && !isOnTimeline(pass)) pass += direction;
  if (report.stages[pass]) go({ pass });
}

/** @param {number} pass */
function stop(pass) {
  const isTouched = touchesFollowed(pass);
  const mark = isTouched && html("span", { title: "changes what you are following" }, "● ");
  return button(`pass-${pass}`, [mark, report.stages[pass].pass], () => go({ pass }), {
    class: `${isIdle(pass) ? "idle" : ""} ${isTouched ? "touched" : ""}`,
    "aria-current": pass === state.pass && "step",
  });
}

/** @param {number[]} passes */
function fold(passes) {
  const unfold = () => {
    for (const pass of passes) unfolded.add(pass);
    go({});
  };
  const title = `Changed nothing: ${passes.map((pass) => report.stages[pass].pass).join(", ")}`;
  return button(`pass-${passes[0]}`, `${passes.length} idle`, unfold, { class: "fold", title });
}

export function drawTimeline() {
  const items = [];
  for (let pass = 0; pass < report.stages.length; ) {
    const folded = [];
    while (pass < report.stages.length && !isOnTimeline(pass)) folded.push(pass++);
    items.push(html("li", {}, folded.length > 0 ? fold(folded) : stop(pass++)));
  }
  byId("timeline").replaceChildren(html("ol", {}, items));
}
