// The shapes that the HTTP API answers with. docs/http-api.md describes them.

export interface Picture {
  number: number;
  url: string;
  rating: number;
  flawed: boolean;
  seed_text: string | null;
  settings: Record<string, unknown>;
  original: string | null;
  original_name: string | null;
  video: boolean;
  workflow: string | null;
}

export interface Graphs {
  prompt: Record<string, unknown>;
  workflow: Record<string, unknown> | null;
}

export interface Prompt {
  number: number;
  text: string;
  rating: number;
  notes: string;
  images: string[];
  image_numbers: number[];
  best_image: number | null;
  cover: number | null;
  pictures: Picture[];
  warning?: string;
}

export interface RunHeading {
  run: number;
  run_id: string;
  created: string;
  dropped: boolean;
  prompts: Prompt[];
}

export interface Run extends RunHeading {
  session: string;
  version: string;
  run_count: number;
  previous: number | null;
  next: number | null;
  latest: number;
  seeds: string[];
  model: string;
}

export interface Place {
  run: number;
  number: number;
  picture?: number | null;
}

export interface Fields {
  rating?: number;
  notes?: string;
  notes_was?: string;
  best_image?: number | null;
}

export interface Pause {
  token: string;
  session: string;
  run: number;
  runs: number[];
  node: string;
  seconds_left: number | null;
}

export interface Trait {
  phrase: string;
  effect: number;
  confidence: number;
  count: number;
  mean_with: number;
  mean_without: number;
  examples: (Place & { rating: number; text: string })[];
}

export interface Taste {
  replicate: Trait[];
  avoid: Trait[];
  ratings: number;
  rules: string[];
  dismissed: string[];
}

export interface TrendPoint {
  first_run: number;
  last_run: number;
  mean: number;
}

export interface TrashItem {
  id: string;
  kind: "session" | "run" | "image" | "context";
  name: string;
  run: number;
  prompt: number;
  deleted: string;
}

/** One tab of the panel. */
export interface View {
  element: HTMLElement;
  /** Called when the tab is shown, and again whenever the session changes. */
  refresh(): void | Promise<void>;
}

/** What the place that shows the panel can do for it. */
export interface Surroundings {
  /** The user chose another session. */
  choose(session: string): void;
  /** The session has another name, given here or elsewhere. Each panel that finds out says so. */
  renamed(from: string, to: string): void;
  /** The artist has ended the session's pause from this panel, by saving or cancelling. */
  pauseEnded?(): void;
  /** Open the graph that made a picture. Without this, the panel downloads it. */
  openWorkflow?(graphs: Graphs, name: string): void | Promise<void>;
  /** The settings of the session's Reader, as far as they are known. */
  readerSettings?(session: string): Record<string, unknown>;
  linkToPage?: boolean;
}
