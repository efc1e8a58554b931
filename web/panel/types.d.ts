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
  predicted: number | null;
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
  imported: boolean;
  prompts: Prompt[];
}

/** A run, or some of its prompts, with all that an edit needs to find it. */
export interface Part extends RunHeading {
  session: string;
  identity: string;
}

export interface Run extends Part {
  now: number;
  renamed_to?: string;
  good_copy?: boolean;
  version: string;
  run_count: number;
  previous: number | null;
  next: number | null;
  /** The newest that was not imported, or 0. */
  latest: number;
  imported_runs: number;
  focus: Focus | null;
  seeds: string[];
  model: string;
}

export interface Place {
  run: number;
  number: number;
  picture?: number | null;
}

export interface Focus extends Place {
  run_id: string;
  text: string;
  url: string | null;
}

/** History's filters and order. */
export type Query = Record<string, string | number | undefined>;

export type RunLine = [run: number, run_id: string, imported: boolean];

export interface Outline {
  identity: string;
  ranked?: "promising" | "informative" | "similar" | "meaning";
  mixed: boolean;
  trend: TrendPoint[];
  runs?: RunLine[];
  pictures?: [run: number, run_id: string, prompt: number, picture: number | null, predicted: number | null][];
}

/** One of an outline's `pictures`. */
export interface Stop extends Required<Place> {
  run_id: string;
  predicted?: number | null;
}

/** A picture in the lightbox. */
export type Frame = import("./state/runs.js").Item & { run: Part; judge: import("./state/judge.js").Judge };

/** What the lightbox steps through. */
export interface Reel {
  readonly title: string;
  readonly isOver: boolean;
  readonly current: Frame | undefined;
  readonly pinned: Frame | undefined;
  /** What a key would act on. */
  readonly target: Frame | undefined;
  readonly upcoming: Picture[];
  /** A heading and advice, for when there is no current picture. */
  readonly blank: [string, string];
  /** Called before each drawing. */
  prepare(): void;
  /** 1 or -1. It goes round at the ends. */
  step(way: number): void;
  togglePin(): void;
  judgeAndMoveOn(verdict: import("./state/judge.js").KeyVerdict): void;
  remove(frame: Frame, say: import("./state/reviewer.js").Say): Promise<void>;
}

/** What a rating is for: a picture, or a prompt that has none. */
export type Spot = Omit<Place, "run">;

export interface Fields {
  rating?: number;
  seen?: number[];
  pictures?: Record<number, { rating: number; flawed: boolean }>;
  notes?: string;
  notes_was?: string;
  best_image?: number | null;
}

export interface Batch {
  session: string;
  node: string;
  pass: number;
  passes: number;
}

export interface Pause {
  token: string;
  session: string;
  run: number;
  runs: number[];
  node: string;
  seconds_left: number | null;
}

export interface TrendPoint {
  first_run: number;
  last_run: number;
  mean: number;
}

export interface TrashItem {
  id: string;
  kind: "session" | "run" | "image" | "context" | "pruned";
  name: string;
  run: number;
  prompt: number;
  deleted: string;
}

/** A change to one prompt, which the server has not acknowledged yet. */
export interface Edit {
  author: string;
  number: number;
  /** Milliseconds, by the server's clock. */
  madeAt: number;
  session: string;
  identity?: string;
  run: number;
  runId: string;
  prompt: number;
  fields: Fields;
  /** It may have been sent, so it must not change. */
  sealed?: boolean;
}

/** Where a panel is asked to go. A run of null is the latest. */
export type Goal = Partial<Spot> & { run: number | null; run_id?: string };

/** What a cursor needs from the panel that shows it. */
export interface CursorHost {
  changed(saved?: Edit): void;
  renamed(from: string, to: string): void;
  /** The run that was asked for is not there. */
  missing(run: number): void;
  isShown(): boolean;
  /** Whether a note is being written, or the lightbox is open. */
  isEngaged(): boolean;
}

/** All that the panel's state knows of the world. */
export interface Environment {
  client: import("./state/client.js").Client;
  /** `after` returns what cancels it. */
  clock: { now(): number; after(ms: number, act: () => void): () => void };
  storage: typeof import("./state/kept.js");
  /** Tells this server's drafts from those of another on the same origin. */
  scope: string;
  /** Different for each page load. */
  author: string;
  chime(): void;
}

/** One tab of the panel. */
export interface View {
  element: HTMLElement;
  /** Called when the tab is entered, and again whenever the session changes. */
  refresh(isEntered?: boolean): void | Promise<void>;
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
