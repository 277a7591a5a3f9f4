import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { classes } from './format';

interface Props extends ComponentProps<'button'> {
  icon?: LucideIcon;
  look?: 'primary' | 'quiet' | 'danger';
}

export function Button({ icon: Icon, look, className, children, ...rest }: Props) {
  return (
    <button type="button" className={classes('button', look, className)} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, keys, className, ...rest }: Props & { label: string; keys?: string }) {
  return (
    <Button
      look="quiet"
      className={classes('icon-only', className)}
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      {...rest}
    />
  );
}
