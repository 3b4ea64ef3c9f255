// The editor, with the compiler's diagnostics in its text and the open pass's signs in its margin.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, RangeSet } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { hangingIndent } from "../code.js";
import { byId, html, upTo } from "../dom.js";
import { followLine } from "../follow.js";
import { signsOn } from "../remarks.js";
import { amend, state } from "../state.js";
import { compiled } from "./program.js";
import { withoutStyles } from "./terminal.js";

/** @import { Remark } from "../data.js" */

/** A diagnostic's first line, its place, and its other lines. */
const DIAGNOSTIC = /^(error|warning): (.*)\n *--> .*:(\d+):(\d+)\n((?:.+\n?)*)/gm;

const [signs, followed] = [new Compartment(), new Compartment()];

/** What the margin and the lit line were last drawn from. */
const marked = { remarks: "", line: 0 };

class Signs extends GutterMarker {
  /** @param {HTMLElement[]} elements */
  constructor(elements) {
    super();
    this.toDOM = () => html("span", {}, elements);
  }
}

/** @type {(view: EditorView, block: {from: number}) => boolean} */
const followBlock = (view, { from }) => {
  followLine(view.state.doc.lineAt(from).number);
  return true;
};

/** @param {EditorState} current */
function indents({ doc }) {
  const lines = upTo(doc.lines).map((index) => doc.line(index + 1));
  return Decoration.set(
    lines.map(({ text, from }) =>
      Decoration.line({ attributes: { style: hangingIndent(text) } }).range(from),
    ),
  );
}

/** @param {import("@codemirror/view").ViewUpdate} update */
function onUpdate({ docChanged, changes, startState: { doc: before }, state: { doc } }) {
  if (!docChanged) return;
  // The followed line moves with its text. A value's name may now be another's.
  const start = state.line > 0 && state.line <= before.lines && before.line(state.line).from;
  const line = start === false ? 0 : doc.lineAt(changes.mapPos(start, 1)).number;
  Object.assign(state, { code: doc.toString(), line, value: "" });
  // What was chosen for one nest must not be applied to another that is pasted over it.
  changes.iterChangedRanges((from, to) => {
    if (to - from > before.length / 2)
      Object.assign(state, { line: 0, nest: 0, matrix: "", axes: "", tile: 0 });
  });
  // The page is drawn again only once the editor has finished its own update.
  queueMicrotask(() => amend({}));
}

/** @param {string} doc */
function editorState(doc) {
  Object.assign(marked, { remarks: "", line: 0 });
  const extensions = [
    lineNumbers({ domEventHandlers: { click: followBlock } }),
    signs.of([]),
    followed.of([]),
    history(),
    cpp(),
    syntaxHighlighting(classHighlighter),
    bracketMatching(),
    indentOnInput(),
    indentUnit.of("    "),
    keymap.of([
      { key: "Mod-Enter", run: (view) => followBlock(view, view.state.selection.main) },
      ...defaultKeymap,
      ...historyKeymap,
      indentWithTab,
    ]),
    EditorView.lineWrapping,
    EditorView.decorations.compute(["doc"], indents),
    EditorView.contentAttributes.of({ "aria-label": "The program", tabindex: "0" }),
    EditorView.updateListener.of(onUpdate),
  ];
  return EditorState.create({ doc, extensions });
}

const editor = new EditorView({ parent: byId("editor"), state: editorState("") });

/** @param {number} number */
function lineNumbered(number) {
  const { doc } = editor.state;
  return doc.line(Math.min(Math.max(number, 1), doc.lines));
}

export function showDiagnostics() {
  if (compiled.code !== state.code) return;
  const found = [...withoutStyles(compiled.errors).matchAll(DIAGNOSTIC)].map(
    ([, severity, title, number, column, rest]) => {
      const line = lineNumbered(Number(number));
      // The compiler counts characters, and the editor their halves in UTF-16.
      const from = line.from + [...line.text].slice(0, Number(column) - 1).join("").length;
      const to = Math.min(from + (/\| +-*(\^+)/.exec(rest)?.[1].length ?? 1), line.to);
      const hints = [...rest.matchAll(/^ *= (help: .*)/gm)].map(([, hint]) => hint);
      return {
        from,
        to,
        severity: /** @type {"error" | "warning"} */ (severity),
        message: [title, ...hints].join("\n"),
      };
    },
  );
  editor.dispatch(setDiagnostics(editor.state, found));
}

/** @param {Remark[]} remarks */
export function drawEditor(remarks) {
  // Another program has its own history of edits.
  if (editor.state.doc.toString() !== state.code.replace(/\r\n?/g, "\n"))
    editor.setState(editorState(state.code));
  const effects = [];
  // Until an edit has been compiled, the remarks are about other lines.
  const current = compiled.isSound && compiled.code === state.code ? remarks : [];
  if (JSON.stringify(current) !== marked.remarks) {
    const lines = [...new Set(current.map(({ line }) => line))].filter(Boolean);
    const markers = RangeSet.of(
      lines.map((line) => new Signs(signsOn(current, line)).range(lineNumbered(line).from)),
      true,
    );
    effects.push(
      signs.reconfigure(
        gutter({ class: "sign", markers: () => markers, domEventHandlers: { click: followBlock } }),
      ),
    );
  }
  const { from } = lineNumbered(state.line);
  const lit = Decoration.set(
    state.line ? [Decoration.line({ class: "followed" }).range(from)] : [],
  );
  if (state.line || marked.line) effects.push(followed.reconfigure(EditorView.decorations.of(lit)));
  if (effects.length > 0) editor.dispatch({ effects });
  if (state.line && state.line !== marked.line) {
    const [{ top, bottom }, pane] = [editor.lineBlockAt(from), editor.scrollDOM];
    if (top < pane.scrollTop || bottom > pane.scrollTop + pane.clientHeight)
      pane.scrollTop = top - pane.clientHeight / 3;
  }
  Object.assign(marked, { remarks: JSON.stringify(current), line: state.line });
}
