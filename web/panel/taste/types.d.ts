// What `GET taste` and `GET model` answer with. docs/http-api.md describes them.

import type { Place } from "../types.js";

interface Effect {
  effect: number;
  confidence: number;
}

export interface Means {
  count: number;
  mean_with: number;
  mean_without: number;
}

interface Named extends Effect {
  phrase: string;
  examples: (Place & { rating: number; text: string; url: string | null })[];
}

/** Words of the prompts, or a look of the pictures. */
export type Trait = (Named & Means) | Look;

export interface Look extends Named {
  aspect: string;
  /** The session that it is inherited from, or "". */
  source: string;
  imported: boolean;
}

export interface Parent {
  session: string;
  set_by: "panel" | "reader";
  missing: boolean;
  rules: string[];
}

export interface Winner extends Effect, Means {
  kind: string;
  value: string;
}

export interface Accuracy {
  ratings: number;
  agreement: number;
  error: number;
  plain_error: number;
  beats_guessing: boolean;
}

export interface Learned {
  replicate: Trait[];
  avoid: Trait[];
  looks: Look[];
  trying: Look[];
  winners: Winner[];
  accuracy: Accuracy | null;
  sees: boolean;
  ratings: number;
  rules: string[];
  everywhere: string[];
  dismissed: string[];
  inherit_from: Parent[];
}

export interface Model {
  state: "absent" | "downloading" | "ready" | "failed";
  waiting: number;
  bytes: number;
  fetched: number;
  folder: string;
  error: string;
  can_run: boolean;
}
