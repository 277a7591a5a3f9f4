import { useState, type ReactNode } from 'react';

interface Props {
  label: string;
  height: number;
  header: ReactNode;
  /** With none, the dock is only its header. */
  children?: ReactNode;
}

/** A panel along the bottom, whose upper edge can be dragged. */
export function Dock({ label, height: initialHeight, header, children }: Props) {
  const [height, setHeight] = useState(initialHeight);
  const resize = (by: number) => setHeight(Math.max(100, Math.min(height + by, window.innerHeight - 180)));
  return (
    <section className="dock" aria-label={label} style={{ height: children ? height : undefined }}>
      {children && (
        <div
          className="dock-edge"
          role="separator"
          aria-label={`Resize ${label}`}
          aria-valuenow={height}
          tabIndex={0}
          onKeyDown={(event) => resize({ ArrowUp: 24, ArrowDown: -24 }[event.key] ?? 0)}
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={({ currentTarget, pointerId, clientY }) => {
            if (currentTarget.hasPointerCapture(pointerId)) resize(currentTarget.getBoundingClientRect().top - clientY);
          }}
        />
      )}
      <header className="bar">{header}</header>
      {children && <div className="dock-body">{children}</div>}
    </section>
  );
}
