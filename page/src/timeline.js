// The passes in order. Runs of passes that neither changed nor said anything are folded away.

import { bodyOf, difference, report } from "./data.js";
import { button, byId, html } from "./dom.js";
import { mentionsFollowed } from "./follow.js";
import { remarksOf } from "./remarks.js";
import { go, isShown, openStage, redraw, stageName, state } from "./state.js";

/** The names of the idle stages that the reader has unfolded. */
const unfolded = new Set();

/** @param {number} index */
function changesIn(index) {
  return report.stages[index].step.filter(
    (change) => change.before !== change.after && isShown(bodyOf(change).origin),
  );
}

/** @param {number} index */
function isOnTimeline(index) {
  const isBusy = index === 0 || changesIn(index).length + remarksOf(index).length > 0;
  return isBusy || unfolded.has(stageName(index)) || index === openStage();
}

/**
 * Whether a stage adds or removes code of the line or value that is followed.
 * @param {number} index
 */
function touchesFollowed(index) {
  if (state.line === 0 && state.value === "") return false;
  return changesIn(index).some((change) =>
    difference(change).some(
      ({ line, body, fate }) => fate !== "kept" && mentionsFollowed(line, body),
    ),
  );
}

/** @param {1 | -1} direction */
export function stepPass(direction) {
  let index = openStage() + direction;
  while (report.stages[index] && !isOnTimeline(index)) index += direction;
  if (report.stages[index]) go({ pass: stageName(index) });
}

/** @param {number} index */
function stop(index) {
  const [isTouched, isIdle] = [touchesFollowed(index), index > 0 && changesIn(index).length === 0];
  const mark = isTouched && html("span", { title: "changes what you are following" }, "● ");
  const open = () => go({ pass: stageName(index) });
  return button(`pass-${index}`, [mark, report.stages[index].pass], open, {
    class: `${isIdle ? "idle" : ""} ${isTouched ? "touched" : ""}`,
    title: isIdle && "It changed nothing",
    "aria-current": index === openStage() && "step",
  });
}

/** @param {number[]} indices */
function fold(indices) {
  const unfold = () => {
    for (const index of indices) unfolded.add(stageName(index));
    redraw();
  };
  const title = `Did nothing: ${indices.map((index) => report.stages[index].pass).join(", ")}`;
  return button(`pass-${indices[0]}`, `${indices.length} idle`, unfold, { class: "fold", title });
}

export function drawTimeline() {
  const pane = byId("timeline");
  const items = [];
  for (let index = 0; index < report.stages.length; ) {
    const folded = [];
    while (index < report.stages.length && !isOnTimeline(index)) folded.push(index++);
    items.push(html("li", {}, folded.length > 0 ? fold(folded) : stop(index++)));
  }
  pane.replaceChildren(html("ol", {}, items));
  const [open, all] = [byId(`pass-${openStage()}`), pane].map((it) => it.getBoundingClientRect());
  if (open.left < all.left || open.right > all.right)
    pane.scrollBy(open.left - all.left - all.width / 3, 0);
  if (open.top < all.top || open.bottom > all.bottom) pane.scrollBy(0, open.top - all.top - 8);
}
