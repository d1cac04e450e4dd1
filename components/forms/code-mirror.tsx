import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { INVISIBLE } from '@/domain/common/invisible';

const HIGHLIGHT = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--color-ink-muted)' },
  { tag: tags.string, color: 'var(--color-success)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--color-accent)' },
]);

const THEME = EditorView.theme({
  '&': { maxHeight: '60dvh', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': {
    fontFamily: 'var(--font-mono)',
    fontVariantLigatures: 'none',
    lineHeight: '20px',
  },
  '.cm-content': { minHeight: '14rem', padding: '8px 0', caretColor: 'var(--color-ink)' },
  '.cm-gutters': {
    background: 'none',
    border: 'none',
    color: 'var(--color-ink-faint)',
    paddingLeft: '6px',
  },
  '.cm-activeLineGutter': { background: 'none', color: 'var(--color-ink)' },
  '.cm-specialChar': { color: 'var(--color-warning)' },
});

/**
 * CodeMirror would otherwise turn every line ending into LF. With one named separator it keeps all
 * other characters, so the CRs of a body with mixed endings stay, and are drawn.
 */
function keepLineEndings(text: string): Extension {
  const crlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const separator = crlf ? '\r\n' : '\n';
  return [
    EditorState.lineSeparator.of(separator),
    EditorView.clipboardInputFilter.of((pasted) => pasted.replace(/\r?\n/g, separator)),
  ];
}

export interface CodeEditorProps {
  label: string;
  value: string;
  isJson: boolean;
  onChange: (text: string) => void;
}

export function CodeMirror({ label, value, isJson, onChange }: CodeEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const typed = useRef<string>(null);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    const editor = new EditorView({ parent: parent.current ?? undefined });
    view.current = editor;
    typed.current = null;
    return () => editor.destroy();
  }, []);

  useEffect(() => {
    if (value === typed.current) return;
    typed.current = value;
    const extensions = [
      keepLineEndings(value),
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars({ addSpecialChars: new RegExp(INVISIBLE, 'gu') }),
      history(),
      keymap.of([...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'), ...historyKeymap]),
      isJson ? [json(), bracketMatching(), syntaxHighlighting(HIGHLIGHT)] : [],
      THEME,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        typed.current = state.sliceDoc();
        report(typed.current);
      }),
    ];
    view.current?.setState(EditorState.create({ doc: value, extensions }));
  }, [value, isJson, label]);

  return (
    <div
      ref={parent}
      className="overflow-hidden rounded-md border border-line-strong bg-sunken -outline-offset-1 outline-accent focus-within:outline-2"
    />
  );
}
