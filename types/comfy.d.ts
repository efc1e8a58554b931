// The parts of ComfyUI's app and API client that the pack uses.

import type { Accepted, ApiGraph, Graph, GraphNode, SavedGraph } from "./graph.js";

export interface Tracker {
  activeState: SavedGraph;
  undoQueue: SavedGraph[];
  redoQueue: SavedGraph[];
  updateModified(): void;
  /** What is done between these two is one step for Undo. */
  beforeChange(): void;
  afterChange(): void;
  undo(): Promise<void>;
}

/** A workflow. One that has not been shown since the page loaded has no tracker. */
export interface Tab {
  changeTracker: Tracker | null;
}

export interface Canvas {
  canvas: HTMLCanvasElement;
  /** The graph or subgraph on show. */
  graph: Graph;
  ds: { scale: number; offset: [number, number] };
  setGraph(graph: Graph): void;
  setDirty(foreground: boolean, background: boolean): void;
  getExtraMenuOptions?(...given: unknown[]): ({ content: string; callback(): void } | null)[];
  deselectAll(): void;
}

export interface App {
  graph: Graph;
  rootGraph?: Graph;
  canvas: Canvas;
  extensionManager: {
    queueSettings: { mode: string };
    sidebarTab: { activeSidebarTabId: string | null };
    registerSidebarTab(tab: object): void;
    toast: { add(toast: object): void };
    workflow: { activeWorkflow: Tab | null; openWorkflows: Tab[]; getWorkflowByPath(path: string): Tab | null };
  };
  graphToPrompt(...given: unknown[]): Promise<{ output: ApiGraph }>;
  /** The nodes of a partial run come as a list, or in newer front ends among options. */
  queuePrompt(place: number, count?: number, chosen?: string[] | { queueNodeIds?: string[] }): Promise<boolean>;
  loadGraphData(workflow: object, clean: boolean, restoreView: boolean, name: string): Promise<unknown>;
  loadApiJson(graph: object, name: string): unknown;
  registerExtension(extension: {
    name: string;
    commands: { id: string; label: string; icon: string; function(): unknown }[];
    menuCommands: { path: string[]; commands: string[] }[];
    nodeCreated(node: GraphNode): void;
    afterConfigureGraph(): void;
    setup(): void;
  }): void;
}

declare global {
  const LiteGraph: { createNode(kind: string): GraphNode | null };
}

export interface Api {
  apiURL(path: string): string;
  addEventListener(type: string, listener: (event: CustomEvent) => void): void;
  queuePrompt(
    place: number,
    job: { output: ApiGraph },
    options?: { partialExecutionTargets?: string[] },
  ): Promise<Accepted>;
}
