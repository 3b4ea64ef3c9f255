// Keeping the reader's work.
//
// A link holds all of it. But Back must not undo typing, so each entry of the history also names a
// draft, which holds the latest text of that program. Opening another program starts another draft.
// The program that was last edited is also kept for later visits.

import { currentFragment, move, placeOf, state } from "../state.js";
import { recall, remember } from "../storage.js";

/** @import { State } from "../state.js" */

/** The name of the draft that is open. */
let openDraft = "";

/**
 * @param {State} place
 * @param {"pushState" | "replaceState"} method
 * @param {{draft: string, original: string}} note With the text that the draft started from.
 */
function moveToDraft(place, method, note) {
  if (note.draft !== openDraft) dispatchEvent(new Event("opening"));
  openDraft = note.draft;
  move(place, method, note);
}

/**
 * Goes to another program, from which Back returns.
 * @param {Partial<State>} place
 * @param {"pushState" | "replaceState"} method
 */
export function openProgram(place, method = "pushState") {
  const whole = { ...placeOf(""), ...place, file: place.file || "program.c" };
  moveToDraft(whole, method, { draft: `${Date.now()} ${Math.random()}`, original: whole.code });
}

/** The fragment of the program that was last edited, if any. */
export function lastEdited() {
  return recall("localStorage", "edited");
}

/** @param {Partial<State>} welcome What a first visit shows. */
function arrive(welcome) {
  const place = placeOf(location.hash || lastEdited());
  const typed = history.state?.draft && recall("sessionStorage", history.state.draft);
  if (typed) moveToDraft({ ...place, ...JSON.parse(typed) }, "replaceState", history.state);
  else openProgram(place.file || place.code ? place : welcome, "replaceState");
}

/** @param {Partial<State>} welcome */
export function startKeepingWork(welcome) {
  addEventListener("moved", () => {
    const { file, code, input, options, against, command } = state;
    remember(
      "sessionStorage",
      openDraft,
      JSON.stringify({ file, code, input, options, against, command }),
    );
    if (code !== history.state?.original && code.trim() !== "")
      remember("localStorage", "edited", currentFragment());
  });
  addEventListener("popstate", () => arrive(welcome));
  arrive(welcome);
}
