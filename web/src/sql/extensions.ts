import { PostgreSQL, SQLDialect } from '@codemirror/lang-sql';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { StateEffect, StateField, type Extension } from '@codemirror/state';
import { Decoration, EditorView, type DecorationSet } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Language } from '../api/types';

const nonce = document.querySelector<HTMLMetaElement>('meta[name=csp-nonce]')?.content ?? '';

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--violet)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: tags.special(tags.string), color: 'inherit' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--orange)' },
  { tag: tags.typeName, color: 'var(--teal)' },
  { tag: tags.standard(tags.name), color: 'var(--blue)' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

/** Keywords that are more often met as the names of columns. */
const usuallyNames = new Set(
  'temp name value key level input data type label location version year month day hour minute second'.split(' '),
);

const dialects = new WeakMap<Language, Extension>();

/** Colours the server's own words. */
export function dialect(language: Language): Extension {
  const known = dialects.get(language);
  if (known) return known;
  const words = (list: string[]) => list.join(' ').toLowerCase();
  const { extension } = SQLDialect.define({
    ...PostgreSQL.spec,
    doubleDollarQuotedStrings: true,
    keywords: words(language.keywords.filter((word) => !usuallyNames.has(word))),
    types: words(language.types.filter((type) => !type.includes(' '))),
    builtin: words(language.aggregates),
  });
  dialects.set(language, extension);
  return extension;
}

/** Underlines the word at an error's position, which counts characters from 1, until the text changes. */
export const markError = StateEffect.define<number | undefined>();

/** The index in a string of a position in characters, some of which take two code units. */
export const offsetOf = (text: string, position: number) => [...text].slice(0, position - 1).join('').length;

const errorMark = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, state }) {
    const effect = effects.find((candidate) => candidate.is(markError));
    if (!effect) return docChanged ? Decoration.none : marks;
    if (!effect.value || state.doc.length === 0) return Decoration.none;
    const from = Math.min(offsetOf(state.doc.toString(), effect.value), state.doc.length - 1);
    const to = Math.max(state.wordAt(from)?.to ?? 0, from + 1);
    return Decoration.set(Decoration.mark({ class: 'sql-error' }).range(from, to));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Left to type over coloured text by itself, Chromium adds a style attribute, which the security policy refuses. */
const typeOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const selection = document.getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (event.inputType !== 'insertText' || event.data === null || !range || range.collapsed) return false;
    const { main } = view.state.selection;
    // The editor's own selection can reach beyond what is drawn, but may not have caught up with the browser's.
    const from = main.empty ? view.posAtDOM(range.startContainer, range.startOffset) : main.from;
    const to = main.empty ? view.posAtDOM(range.endContainer, range.endOffset) : main.to;
    const insert = view.state.toText(event.data);
    view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, userEvent: 'input.type' });
    return true;
  },
});

export const appearance: Extension = [
  typeOver,
  EditorView.cspNonce.of(nonce),
  EditorView.lineWrapping,
  syntaxHighlighting(colours),
  errorMark,
];
