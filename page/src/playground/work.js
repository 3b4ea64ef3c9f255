// Keeping the reader's work.
//
// A link holds all of it. But Back must not undo typing, so each entry of the history also names a
// draft, which holds the latest text of that program. Opening another program starts another draft.

import { currentFragment, move, placeOf, state } from "../state.js";
import { stored } from "../theme.js";

/** @import { State } from "../state.js" */

/**
 * Goes to another program, from which Back returns.
 * @param {Partial<State>} place
 * @param {"pushState" | "replaceState"} method
 */
export function openProgram(place, method = "pushState") {
  move({ ...placeOf(""), ...place }, method, { draft: `${Date.now()} ${Math.random()}` });
}

/** @param {Partial<State>} welcome What a first visit shows. */
function arrive(welcome) {
  const place = placeOf(location.hash || (stored("localStorage", "place") ?? ""));
  const draft = history.state?.draft && stored("sessionStorage", history.state.draft);
  if (draft) move({ ...place, ...JSON.parse(draft) }, "replaceState");
  else if (place.file || place.code)
    openProgram({ ...place, file: place.file || "program.c" }, "replaceState");
  else openProgram(welcome, "replaceState");
}

/** @param {Partial<State>} welcome */
export function startKeepingWork(welcome) {
  addEventListener("moved", () => {
    const { file, code, input, options, against, command } = state;
    stored(
      "sessionStorage",
      history.state?.draft,
      JSON.stringify({ file, code, input, options, against, command }),
    );
    stored("localStorage", "place", currentFragment());
  });
  addEventListener("popstate", () => arrive(welcome));
  arrive(welcome);
}
