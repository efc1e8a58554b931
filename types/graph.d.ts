// The parts of ComfyUI's graph that the pack uses. Its published types lack addDOMWidget.

export interface Widget {
  name: string;
  value: unknown;
  serialize?: boolean;
  callback?(value: unknown): void;
  afterQueued?(): void;
}

export interface Link {
  origin_id: number | string;
  origin_slot: number;
}

export interface GraphNode {
  id: number | string;
  type: string;
  comfyClass?: string;
  graph?: Graph;
  subgraph?: Graph;
  inputs: { name: string; link: number | null }[];
  outputs: { name: string }[];
  widgets?: Widget[];
  setSize(size: [number, number]): void;
  addWidget(type: string, name: string, value: unknown, callback: () => void, options: object): Widget;
  addDOMWidget(name: string, type: string, element: HTMLElement, options: object): Widget;
}

export interface Graph {
  nodes: GraphNode[];
  links: Map<number, Link>;
  inputs?: { name: string }[];
  outputs?: { linkIds: number[] }[];
  getNodeById(id: number | string): GraphNode | null;
  setDirtyCanvas(foreground: boolean): void;
}
