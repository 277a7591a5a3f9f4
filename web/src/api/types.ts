// The JSON of docs/api.md, apart from drawings, which are in drawing/model.ts.

export interface Problem {
  message: string;
  code?: string;
  detail?: string;
  hint?: string;
  /** In characters, from 1. */
  position?: number;
}

export interface Notice extends Problem {
  severity: string;
}

export interface Session {
  role: string;
  superuser: boolean;
  passwordless: boolean;
}

export interface Column {
  name: string;
  type: string;
  is_time?: boolean;
}

export type Row = (string | null)[];

export type NodeKind = 'stream' | 'derived stream' | 'table' | 'view' | 'materialized view' | 'source' | 'sink' | 'cursor';

export interface NetworkNode {
  id: string;
  name: string;
  kind: NodeKind;
  inputs: string[];
  owner: string;
  readable: boolean;
  boxes?: number;
  pid?: number;
  superboxes?: string[];
}

export interface Network {
  version: string;
  nodes: NetworkNode[];
}

export interface Figures {
  state?: 'running' | 'failed' | 'paused' | 'finished';
  error?: string;
  rows?: number;
  bytes?: number;
  watermark?: string;
  rate?: number;
  rate_in?: number;
  queued?: number;
  lag?: number;
  delay_ms?: number;
  waiting_for?: string;
  state_bytes?: number;
  late_rows?: number;
  error_rows?: number;
  failing_rows?: number;
  shed_rows?: number;
  utility?: number;
  drops?: number;
}

export interface RunningBox {
  id: number;
  kind: string;
  modifier: string;
  node?: string;
  shedding?: boolean;
  columns: Column[];
  rows_in: number;
  rows_out: number;
  rate?: number;
  rate_in?: number;
  queued?: number;
  cost_ns?: number;
  state_bytes?: number;
}

export interface RunningQuery {
  sql: string;
  boxes: RunningBox[];
  arcs: { from_box: number; from_port: number; to_box: number; to_port: number }[];
}

export interface Relation {
  name: string;
  kind: NodeKind;
  columns: Column[];
}

export interface Connector {
  name: string;
  kind: 'source' | 'sink';
  driver: string;
  owned: boolean;
  into: string;
  paused: boolean;
  sql?: string;
  generator?: { rate: number; arrivals: string; variance?: number; rows?: number; sources: number; seed: string };
}

export interface RowType {
  name: string;
  owned: boolean;
  columns: Column[];
  used_by: string[];
}

export interface Catalog {
  relations: Relation[];
  connectors: Connector[];
  row_types: RowType[];
  superboxes: { name: string; sql: string }[];
  functions: { name: string; signature: string; result: string }[];
  roles: string[];
}

export interface Language {
  keywords: string[];
  reserved: string[];
  types: string[];
  functions: string[];
  aggregates: string[];
}

export interface Reject {
  time: string;
  relation: string | null;
  query: string | null;
  reason: string;
  detail: string | null;
  data: string | null;
}

/** One line of a streamed answer. It has one of these fields. */
export interface Line {
  columns?: Column[];
  rows?: Row[];
  copy?: string;
  notice?: Notice;
  complete?: string;
  error?: Problem;
  done?: boolean;
}
