// CodeMirror, wired to the core. It has no history of its own: undo spans the controls too.
import { acceptCompletion, autocompletion, completionKeymap, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, Compartment, EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, hoverTooltip, keymap, lineNumbers, type Tooltip } from "@codemirror/view";
import { tags } from "@lezer/highlight";

import type { Diagnostic } from "../../npm/types.js";

type OnChange = (text: string) => void;
/** Each takes the text on either side of a point, which spares both sides from converting offsets. */
type Complete = (before: string, after: string) => { label: string; apply: string; info: string }[];
type Hover = (before: string, after: string) => string | undefined;

const fromOutside = Annotation.define<boolean>();

/** Enter always ends a line; Tab takes a suggestion. */
const completionKeys = [...completionKeymap.filter(({ key }) => key !== "Enter"), { key: "Tab", run: acceptCompletion }];

const highlighting = HighlightStyle.define([
  { tag: tags.definition(tags.propertyName), class: "tok-key" },
  { tag: tags.string, class: "tok-string" },
  { tag: [tags.comment, tags.meta, tags.punctuation], class: "tok-faint" },
]);

/** The YAML grammar parses much of the text again at each keystroke, so a long text goes without colours. */
const LONGEST_HIGHLIGHTED = 32_000;
const [language, grammar] = [new Compartment(), yaml()];
const noGrammar: Extension = [];
const languageFor = (length: number): Extension => (length > LONGEST_HIGHLIGHTED ? noGrammar : grammar);
const switchLanguage = EditorState.transactionExtender.of(({ startState, newDoc }) => {
  const wanted = languageFor(newDoc.length);
  return language.get(startState) === wanted ? null : { effects: language.reconfigure(wanted) };
});

/** The core counts columns in characters, and CodeMirror in UTF-16 units. */
function offsetOf(doc: Text, lineNumber: number, column: number): number {
  const line = doc.line(Math.min(lineNumber, doc.lines));
  return line.from + Array.from(line.text.slice(0, 2 * column)).slice(0, column - 1).join("").length;
}

export class Editor {
  readonly #view: EditorView;
  /** CodeMirror may still ask for completions afterwards, when the callbacks are gone. */
  #isDestroyed = false;

  constructor(parent: HTMLElement, text: string, onChange: OnChange, complete: Complete, hover: Hover) {
    const completions = (context: CompletionContext): CompletionResult | null => {
      const word = context.matchBefore(/[\w./]*/);
      if (this.#isDestroyed || !word || (word.from === word.to && !context.explicit)) return null;
      return { from: word.from, options: complete(context.state.sliceDoc(0, word.from), context.state.sliceDoc(word.from)), validFor: /^[\w./]*$/ };
    };
    const help = ({ state }: EditorView, at: number): Tooltip | null => {
      const word = state.wordAt(at);
      const textContent = word && hover(state.sliceDoc(0, word.to), state.sliceDoc(word.to));
      if (!textContent) return null;
      return { pos: word.from, end: word.to, create: () => ({ dom: Object.assign(document.createElement("div"), { className: "hover-help", textContent }) }) };
    };
    this.#view = new EditorView({
      parent,
      root: parent.getRootNode() as Document | ShadowRoot,
      doc: text,
      extensions: [
        lineNumbers(),
        lintGutter(),
        highlightSpecialChars({ addSpecialChars: /[\u00a0\u202f]/ }),
        language.of(languageFor(text.length)),
        switchLanguage,
        syntaxHighlighting(highlighting),
        autocompletion({ override: [completions], icons: false, defaultKeymap: false }),
        keymap.of(completionKeys),
        hoverTooltip(help),
        keymap.of(defaultKeymap),
        EditorView.contentAttributes.of({ "aria-label": "YAML", tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged && !update.transactions.some((change) => change.annotation(fromOutside))) onChange(update.state.doc.toString());
        }),
      ],
    });
  }

  /** Replaces only what differs, so that the cursor and the scroll position stay. */
  setText(text: string): void {
    const old = this.#view.state.doc.toString();
    if (old === text) return;
    const shortest = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < shortest && old[from] === text[from]) from += 1;
    while (tail < shortest - from && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
    this.#view.dispatch({ changes: { from, to: old.length - tail, insert: text.slice(from, text.length - tail) }, annotations: fromOutside.of(true) });
  }

  setDiagnostics(diagnostics: Diagnostic[]): void {
    const { state } = this.#view;
    const marks = diagnostics.map(({ line, column, endLine, endColumn, severity, message, help }) => {
      const from = offsetOf(state.doc, line, column);
      const to = Math.max(from, offsetOf(state.doc, endLine, endColumn));
      return { from, to, severity: severity === "note" ? ("info" as const) : severity, message: `${message}\n${help}` };
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }

  reveal(line: number, column: number): void {
    const anchor = offsetOf(this.#view.state.doc, line, column);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }

  destroy(): void {
    this.#isDestroyed = true;
    this.#view.destroy();
  }
}

export function mountEditor(...parts: ConstructorParameters<typeof Editor>): Editor {
  return new Editor(...parts);
}
