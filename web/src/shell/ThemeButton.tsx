import { Moon, Sun } from 'lucide-react';
import { useLayoutEffect, useState } from 'react';
import { IconButton } from '../ui/Button';
import { recall, remember } from '../ui/storage';

/** The theme is the system's until the user picks the other one. */
export function ThemeButton() {
  const [chosen, choose] = useState(() => recall<string>('localStorage', 'theme'));
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen ?? '';
    remember('localStorage', 'theme', chosen);
  }, [chosen]);
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (chosen ?? system) === 'dark' ? 'light' : 'dark';
  return (
    <IconButton
      icon={other === 'dark' ? Moon : Sun}
      label={`Use the ${other} theme`}
      onClick={() => choose(other === system ? undefined : other)}
    />
  );
}
