// The parts of ComfyUI's graph that the pack uses. Its published types lack addDOMWidget.

export interface Widget {
  name: string;
  value: unknown;
  serialize?: boolean;
  /** Whether `{a|b}` in it is resolved when a job is made. */
  dynamicPrompts?: boolean;
  callback?(value: unknown): void;
}

export interface Link {
  origin_id: number | string;
  origin_slot: number;
}

export interface Slot {
  name: string;
  type: string;
}

/** One of a subgraph's own inputs or outputs. */
export interface Border extends Slot {
  linkIds: number[];
  connect(slot: Slot, node: GraphNode): Link | undefined;
}

/** Left, top, width and height. */
export type Box = [number, number, number, number];

export interface GraphNode {
  id: number | string;
  type: string;
  /** 0 runs; the others are muted or bypassed. */
  mode: number;
  selected?: boolean;
  title: string;
  pos: [number, number];
  size: [number, number];
  comfyClass?: string;
  constructor: { nodeData?: { output_node?: boolean } };
  graph?: Graph;
  subgraph?: Graph;
  flags: { collapsed?: boolean };
  inputs: (Slot & { link: number | null })[];
  outputs: Slot[];
  widgets?: Widget[];
  connect(output: number, target: GraphNode, input: number): Link | null;
  clone(): GraphNode | null;
  setSize(size: [number, number]): void;
  addWidget(type: string, name: string, value: unknown, callback: () => void, options: object): Widget;
  addDOMWidget(name: string, type: string, element: HTMLElement, options: object): Widget;
}

export interface Graph {
  id: string;
  extra: Record<string, unknown>;
  nodes: GraphNode[];
  links: Map<number, Link>;
  groups: { boundingRect: Box }[];
  inputs?: Border[];
  outputs?: Border[];
  inputNode?: { boundingRect: Box };
  outputNode?: { boundingRect: Box };
  updateExecutionOrder(): void;
  add(node: GraphNode): unknown;
  addOutput?(name: string, type: string): Border;
  getNodeById(id: number | string): GraphNode | null;
  setDirtyCanvas(foreground: boolean): void;
  serialize(): SavedGraph;
  onSerialize?(saved: SavedGraph): void;
}

export interface SavedGraph {
  id: string;
  extra?: Record<string, unknown>;
  nodes: { id: number | string; widgets_values?: unknown[]; widgets_values_named?: Record<string, unknown> }[];
  definitions?: { subgraphs?: SavedGraph[] };
}

/** A job. An input is a value, or a wire: the id of a node and the number of its output. */
export type ApiGraph = Record<string, { class_type: string; inputs: Record<string, unknown> }>;

/** What `POST additions` gives. */
export interface Plan {
  editor: string;
  nodes: { id: string; kind: string; beside: string; inside: boolean; values: Record<string, unknown> }[];
  wires: {
    to: [node: string, input: string];
    source: [node: string, output: number] | null;
    like: [node: string, input: string] | null;
  }[];
  done: string[];
  left_out: string[];
}

/** The server's answer when it has queued a job. */
export interface Accepted {
  prompt_id: string;
  node_errors?: Record<string, { dependent_outputs: string[] }>;
}
