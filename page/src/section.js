// Sections that open and close.

import { html } from "./dom.js";

/** @type {Map<string, boolean>} The sections that the reader has opened or closed. */
const chosenSections = new Map();

/**
 * A section that stays as the reader has left it, and is filled when it is first opened.
 * @param {string} key
 * @param {boolean} startsOpen
 * @param {HTMLElement} summary
 * @param {() => HTMLElement} content
 */
export function section(key, startsOpen, summary, content) {
  const element = html("details", { class: "body" }, summary);
  /** @param {boolean} isOpen */
  const show = (isOpen) => {
    if (isOpen && element.childElementCount === 1) element.append(content());
    element.open = isOpen;
  };
  summary.addEventListener("click", () => chosenSections.set(key, !element.open));
  element.addEventListener("toggle", () => show(element.open));
  show(chosenSections.get(key) ?? startsOpen);
  /** Opens it, unless the reader has had a say. */
  const offer = () => chosenSections.has(key) || show(true);
  return { element, offer };
}
