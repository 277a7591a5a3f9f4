// The JSON of internal/editor/drawing, whose Go types say what each field means.

import type { Column, Problem } from '../api/types';

/** Edits never change a drawing: they make a new one, which shares the sheets that they leave alone. */
export interface Drawing {
  root: string;
  sheets: ReadonlyMap<string, Sheet>;
}

export interface Sheet {
  id: string;
  name: string;
  boxes: Box[];
  arcs: Arc[];
  parameters?: Parameter[];
}

export interface Parameter {
  name: string;
  type: string;
  default?: string;
}

export interface Port {
  box: string;
  port: number;
}

export interface Arc {
  id: string;
  from: Port;
  to: Port;
  name?: string;
}

export interface Box {
  id: string;
  kind: string;
  name: string;
  x?: number;
  y?: number;
  modifier: Modifier;
  port_types?: string[];
}

export type TextKey =
  | 'predicate'
  | 'having'
  | 'frame'
  | 'limit'
  | 'skip'
  | 'size'
  | 'advance'
  | 'gap'
  | 'until'
  | 'timeout'
  | 'every'
  | 'within'
  | 'slack'
  | 'time_zone'
  | 'offset'
  | 'fill'
  | 'type'
  | 'on'
  | 'percent'
  | 'seed'
  | 'sql'
  | 'sheet'
  | 'superbox'
  | 'schema'
  | 'row_type'
  | 'since'
  | 'as'
  | 'emit'
  | 'for'
  | 'into';
export type FlagKey = 'keep' | 'with_ties' | 'early' | 'lookup' | 'asof' | 'all';
export type ListKey = 'aliases' | 'keys' | 'order' | 'using';

export interface Modifier extends Partial<Record<TextKey, string> & Record<FlagKey, boolean> & Record<ListKey, string[]>> {
  columns?: { expression: string; name?: string }[];
  arguments?: Record<string, string>;
  port?: number;
  fields?: FieldDefinition[];
  generator?: Generator;
  options?: Record<string, string>;
  qos?: QoS;
}

export interface FieldDefinition {
  name: string;
  type: string;
  not_null?: boolean;
  default?: string;
  generated?: string;
}

export interface Generator {
  name?: string;
  options?: Record<string, string>;
  expressions: string[];
  paused?: boolean;
}

export interface UtilityPoint {
  x: number;
  utility: number;
}

export interface QoS {
  latency?: UtilityPoint[];
  loss?: UtilityPoint[];
  value?: UtilityPoint[];
  column?: string;
}

export interface KindInfo {
  kind: string;
  title: string;
  group: string;
  description: string;
  inputs: string[];
  outputs: string[];
  variadic?: boolean;
  fields: string[];
  required?: string[];
}

export type Kinds = ReadonlyMap<string, KindInfo>;

export interface DrawingProblem extends Problem {
  sheet?: string;
  box?: string;
  arc?: string;
  field?: string;
}

export interface Attribute extends Column {
  hidden?: boolean;
}

export interface BoxReport {
  state: 'ready' | 'untyped' | 'wrong';
  errors?: DrawingProblem[];
  inputs: (Attribute[] | null)[] | null;
  outputs: (Attribute[] | null)[] | null;
  input_names?: string[];
  output_names?: string[];
  parameters?: Parameter[];
  endless: boolean;
  retracts: boolean;
  as?: string;
}

export interface Report {
  boxes: Record<string, Record<string, BoxReport>> | null;
  errors: DrawingProblem[] | null;
}

export interface Statement {
  sql: string;
  action: string;
  kind: string;
  name: string;
}
