import type { KeyboardEvent } from 'react';

export function Tabs<T extends string>({
  tabs,
  current,
  onChange,
}: {
  tabs: readonly T[];
  current?: T;
  onChange: (tab: T) => void;
}) {
  const focused = current ? tabs.indexOf(current) : 0;
  const step = (event: KeyboardEvent<HTMLElement>) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    const next = (focused + direction + tabs.length) % tabs.length;
    onChange(tabs[next] as T);
    event.currentTarget.querySelectorAll('button')[next]?.focus();
  };
  return (
    <div className="tabs" role="tablist" onKeyDown={step}>
      {tabs.map((tab, i) => (
        <button
          key={tab}
          type="button"
          role="tab"
          aria-selected={tab === current}
          tabIndex={i === focused ? 0 : -1}
          onClick={() => onChange(tab)}
        >
          {tab}
        </button>
      ))}
    </div>
  );
}
