import { KindIcon } from '../canvas/KindIcon';
import { blank } from '../drawing/blanks';
import { offering } from './dragging';
import { currentSheet, mayEdit, useEditor } from './store';

const onlyInside = ['inlet', 'outlet'];
const onlyAtRoot = ['output', 'sink'];

export function Toolbox() {
  const kinds = useEditor((state) => state.kinds);
  const editable = useEditor((state) => mayEdit(state));
  const atRoot = useEditor((state) => currentSheet(state).id === state.drawing.root);
  const offered = [...kinds.values()].filter(({ kind }) => !(atRoot ? onlyInside : onlyAtRoot).includes(kind));
  return (
    <div className="toolbox">
      {[...new Set(offered.map(({ group }) => group))].map((heading) => (
        <section key={heading}>
          <h4>{heading}</h4>
          {offered
            .filter(({ group }) => group === heading)
            .map(({ kind, title, description }) => (
              <button
                key={kind}
                type="button"
                className="item"
                title={description}
                disabled={!editable}
                {...offering(() => blank(kind))}
              >
                <KindIcon kind={kind} />
                {title}
              </button>
            ))}
        </section>
      ))}
    </div>
  );
}
