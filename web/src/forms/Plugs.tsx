import { useCatalog } from '../api/catalog';
import { replug } from '../drawing/arcs';
import { samePort } from '../drawing/basics';
import type { Box, Port } from '../drawing/model';
import type { BoxPorts } from '../drawing/ports';
import { currentSheet, editBox, editSheet, useEditor } from '../editor/store';
import { Section, SelectField, type Choice } from '../ui/fields';
import { withItem } from './form';

const mostSources = 60;
const mostInputs = 40;

/** What is plugged into each input, which is how the keyboard draws arcs, and the row type that stands in for nothing. */
export function Plugs({ box, portsOf }: { box: Box; portsOf: (box: Box) => BoxPorts }) {
  const sheet = useEditor(currentSheet);
  const types = useCatalog((catalog) => catalog.row_types);
  const { inputs, spare } = portsOf(box);
  if (inputs.length === 0) return null;

  const incoming = sheet.arcs.filter(({ to }) => to.box === box.id);
  const feeding = new Set(incoming.map(({ from }) => from.box));
  const distance = (other: Box) =>
    feeding.has(other.id) ? 0 : Math.hypot((other.x ?? 0) - (box.x ?? 0), (other.y ?? 0) - (box.y ?? 0));
  const nearest = new Set(sheet.boxes.toSorted((a, b) => distance(a) - distance(b)).slice(0, mostSources));
  const encode = (port?: Port) => (port ? JSON.stringify([port.box, port.port]) : '');
  const sources = sheet.boxes.flatMap((other) =>
    other === box || !nearest.has(other)
      ? []
      : portsOf(other).outputs.map((name, port, all): Choice => [
          encode({ box: other.id, port }),
          all.length > 1 ? `${other.name} (${name})` : other.name || 'unnamed',
        ]),
  );
  const plug = (choice: string, to: Port) => {
    const [from, port] = choice ? (JSON.parse(choice) as [string, number]) : [];
    editSheet((current) => replug(current, from === undefined ? undefined : { box: from, port: port ?? 0 }, to));
  };

  return (
    <Section title="Connections" open={incoming.length < inputs.length - Number(spare)}>
      {inputs.slice(0, mostInputs).map((name, port) => {
        const to = { box: box.id, port };
        const from = incoming.find((arc) => samePort(arc.to, to))?.from;
        const label =
          inputs.length === 1
            ? 'Input'
            : name && inputs.indexOf(name) === inputs.lastIndexOf(name)
              ? `Input ${name}`
              : `Input ${port + 1}`;
        return (
          <div key={port} className="pair">
            <SelectField
              label={`${label} from`}
              value={encode(from)}
              choices={[['', 'Nothing'], ...sources]}
              onChange={(choice) => plug(choice, to)}
            />
            <SelectField
              label={`${label} row type`}
              value={box.port_types?.[port]}
              choices={[['', 'Inferred'], ...types.map((type) => type.name)]}
              onChange={(type) =>
                editBox(box.id, 'port_types', (current) => ({ ...current, port_types: withItem(current.port_types, port, type) }))
              }
            />
          </div>
        );
      })}
    </Section>
  );
}
