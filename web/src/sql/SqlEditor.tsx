import { acceptCompletion, autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { Annotation, Compartment, EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder as placeholderText, tooltips } from '@codemirror/view';
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type Ref } from 'react';
import { useLanguage } from '../api/catalog';
import { classes } from '../ui/format';
import { completeSql, type Offer } from './completion';
import { appearance, dialect, markError } from './extensions';
import './sql.css';

export interface SqlEditorHandle {
  /** Types text at the cursor. */
  insert: (text: string) => void;
  selection: () => { from: number; to: number };
}

export interface SqlEditorProps {
  label: string;
  value: string | undefined;
  /** With none, the text is read only. */
  onChange?: (value: string) => void;
  onRun?: () => void;
  /** A page has line numbers and fills its parent; a block is a few lines high. */
  size?: 'line' | 'block' | 'page';
  placeholder?: string;
  offers?: Offer[];
  /** What is wrong with the text, if anything. */
  error?: { position?: number };
  ref?: Ref<SqlEditorHandle>;
}

const fromProps = Annotation.define<boolean>();
const settings = new Compartment();

export function SqlEditor({
  label,
  value = '',
  onChange,
  onRun,
  size = 'line',
  placeholder = '',
  offers,
  error,
  ref,
}: SqlEditorProps) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const language = useLanguage();
  const editable = onChange !== undefined;
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const offered = useEffectEvent(() => offers);
  const run = useEffectEvent(() => {
    onRun?.();
    return onRun !== undefined;
  });

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        appearance,
        settings.of([]),
        history(),
        tooltips({ position: 'fixed' }),
        autocompletion({ override: [completeSql(() => offered())], icons: false }),
        keymap.of([
          { key: 'Mod-Enter', run: () => run() },
          { key: 'Tab', run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((t) => t.annotation(fromProps))) changed(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    const effects = settings.reconfigure([
      dialect(language),
      size === 'page' ? lineNumbers() : [],
      placeholder ? placeholderText(placeholder) : [],
      EditorState.readOnly.of(!editable),
      EditorView.editable.of(editable),
      EditorView.contentAttributes.of({ 'aria-label': label }),
    ]);
    view.current?.dispatch({ effects });
  }, [language, size, placeholder, editable, label]);

  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value }, annotations: fromProps.of(true) });
  }, [value]);

  useEffect(() => view.current?.dispatch({ effects: markError.of(error?.position) }), [error]);

  useImperativeHandle(ref, () => ({
    insert(text) {
      const editor = view.current;
      if (!editor) return;
      const { from, to } = editor.hasFocus ? editor.state.selection.main : { from: editor.state.doc.length, to: undefined };
      const insert = /[^\s(]/.test(editor.state.sliceDoc(from - 1, from)) ? ` ${text}` : text;
      editor.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length } });
      editor.focus();
    },
    selection: () => view.current?.state.selection.main ?? { from: 0, to: 0 },
  }));

  return <div ref={parent} className={classes('sql-editor', size, !editable && 'read-only', error && 'invalid')} />;
}
