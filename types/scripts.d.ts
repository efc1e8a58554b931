// The parts of ComfyUI's two script modules that the pack uses.

declare module "*/scripts/app.js" {
  import type { Graph, GraphNode } from "types/graph";

  export const app: {
    graph: Graph;
    rootGraph?: Graph;
    extensionManager: { toast: { add(toast: object): void } };
    registerExtension(extension: {
      name: string;
      nodeCreated(node: GraphNode): void;
      afterConfigureGraph(): void;
      setup(): void;
    }): void;
  };
}

declare module "*/scripts/api.js" {
  export const api: {
    apiURL(path: string): string;
    addEventListener(type: string, listener: (event: CustomEvent) => void): void;
  };
}
