import { X } from 'lucide-react';
import { useEffect, useId, useRef, type ReactNode } from 'react';
import { Button, IconButton } from './Button';
import { classes } from './format';
import { ProblemNote } from './Note';
import { useAction } from './useAction';

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  footer?: ReactNode;
  children: ReactNode;
}

/** A modal dialog. The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog({ title, wide, onClose, footer, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    ref.current?.showModal();
    ref.current?.querySelector<HTMLElement>('.dialog-body :is(input, [contenteditable=true]):not(:disabled)')?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={ref} className={classes('dialog', wide && 'wide')} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      <div className="dialog-body">{children}</div>
      {footer && <footer>{footer}</footer>}
    </dialog>
  );
}

interface FormProps extends Omit<Props, 'footer'> {
  verb: string;
  danger?: boolean;
  action: () => Promise<unknown>;
}

/** A dialog that does one thing. It closes when that succeeds, and shows the error when it fails. */
export function FormDialog({ verb, danger, action, children, ...dialog }: FormProps) {
  const form = useId();
  const { run, busy, problem } = useAction();
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button type="submit" form={form} look={danger ? 'danger' : 'primary'} disabled={busy}>
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer}>
      <form
        id={form}
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          run(() => action().then(dialog.onClose));
        }}
      >
        {children}
        <ProblemNote problem={problem} />
      </form>
    </Dialog>
  );
}
