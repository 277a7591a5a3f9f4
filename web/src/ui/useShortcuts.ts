import { useEffect, useEffectEvent } from 'react';

export const modifierKey = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl';

/** Whether a key or the clipboard is meant for a text field or a dialog, and so not for the page. */
export function isTyping(event: Event): boolean {
  return event.target instanceof Element && event.target.closest('input, select, textarea, .cm-editor, dialog') !== null;
}

/** Binds keys such as "mod+shift+z" for the whole page. Only those in `whileTyping` work inside a field. */
export function useShortcuts(actions: Record<string, () => void>, whileTyping: string[] = []) {
  const press = useEffectEvent((event: KeyboardEvent) => {
    const mod = event.ctrlKey || event.metaKey;
    const keys = [mod && 'mod', mod && event.shiftKey && 'shift', event.key?.toLowerCase()].filter(Boolean).join('+');
    const action = actions[keys];
    if (!action || event.defaultPrevented || document.querySelector('dialog[open]')) return;
    if (isTyping(event) && !whileTyping.includes(keys)) return;
    // The browser goes on to copy any text that is marked, such as an error's.
    if (keys !== 'mod+c') event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => press(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);
}
