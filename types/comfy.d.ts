// The parts of ComfyUI's app and API client that the pack uses.

import type { Accepted, ApiGraph, Graph, GraphNode, SavedGraph } from "./graph.js";

/** A workflow. One that has not been shown since the page loaded has no tracker. */
export interface Tab {
  changeTracker: {
    activeState: SavedGraph;
    undoQueue: SavedGraph[];
    redoQueue: SavedGraph[];
    updateModified(): void;
  } | null;
}

export interface App {
  graph: Graph;
  rootGraph?: Graph;
  canvas: { setGraph(graph: Graph): void; deselectAll(): void };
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
    nodeCreated(node: GraphNode): void;
    afterConfigureGraph(): void;
    setup(): void;
  }): void;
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
