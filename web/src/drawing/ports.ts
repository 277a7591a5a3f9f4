import type { Ports } from '../canvas/Card';
import { innerSheet, portBoxes } from './basics';
import type { Box, BoxReport, Drawing, Kinds, Sheet } from './model';

export interface BoxPorts extends Ports {
  /** Whether the last input is only there to take one more arc. */
  spare: boolean;
}

/** Returns a function that names the ports of a sheet's boxes. Those of a deployed superbox are known only from its report. */
export function portsIn(
  drawing: Drawing,
  sheet: Sheet,
  kinds: Kinds,
  reports?: Record<string, BoxReport>,
): (box: Box) => BoxPorts {
  const plugged = { inputs: new Map<string, number>(), outputs: new Map<string, number>() };
  for (const { from, to } of sheet.arcs) {
    plugged.inputs.set(to.box, Math.max(plugged.inputs.get(to.box) ?? 0, to.port + 1));
    plugged.outputs.set(from.box, Math.max(plugged.outputs.get(from.box) ?? 0, from.port + 1));
  }
  const padded = (names: string[], count = 0) => [
    ...names,
    ...Array<string>(Math.max(0, Math.min(count, mostPorts) - names.length)).fill(''),
  ];
  return (box) => {
    const kind = kinds.get(box.kind);
    const inner = innerSheet(drawing, box);
    const report = reports?.[box.id];
    const inputs = inner ? portBoxes(inner, 'inlet').map(({ name }) => name) : (report?.input_names ?? kind?.inputs ?? []);
    const outputs = inner ? portBoxes(inner, 'outlet').map(({ name }) => name) : (report?.output_names ?? kind?.outputs ?? []);
    const used = plugged.inputs.get(box.id) ?? 0;
    const spare = Boolean(kind?.variadic) && used >= inputs.length;
    return { inputs: padded(inputs, used + Number(spare)), outputs: padded(outputs, plugged.outputs.get(box.id)), spare };
  };
}

/** A guard against a port number that no editor wrote. */
const mostPorts = 10_000;

/** The inputs that a box needs plugged in. */
export const neededInputs = ({ inputs, spare }: BoxPorts) => (spare ? inputs.slice(0, -1) : inputs);
