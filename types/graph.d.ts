// The parts of ComfyUI's graph that the pack uses. Its published types lack addDOMWidget.

export interface Widget {
  name: string;
  value: unknown;
  serialize?: boolean;
  callback?(value: unknown): void;
}

export interface Link {
  origin_id: number | string;
  origin_slot: number;
}

export interface GraphNode {
  id: number | string;
  type: string;
  /** 0 runs; the others are muted or bypassed. */
  mode: number;
  selected?: boolean;
  comfyClass?: string;
  constructor: { nodeData?: { output_node?: boolean } };
  graph?: Graph;
  subgraph?: Graph;
  inputs: { name: string; link: number | null }[];
  outputs: { name: string }[];
  widgets?: Widget[];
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
  inputs?: { name: string }[];
  outputs?: { linkIds: number[] }[];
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

/** The server's answer when it has queued a job. */
export interface Accepted {
  node_errors?: Record<string, { dependent_outputs: string[] }>;
}
