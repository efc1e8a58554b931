/** An import, as `GET jobs` gives it. Only the panel says "lost", of one that the server no longer knows. */
export interface Job {
  job: string;
  folder: string | null;
  state: "running" | "waiting" | "done" | "cancelled" | "failed" | "lost";
  error: string;
  total: number;
  done: number;
  added: number;
  unrated: number;
  known: number;
  skipped: number;
  dismissed: boolean;
}

/** A file on the artist's device. Its name includes the folders that were dropped. */
export interface Chosen {
  name: string;
  file: File;
}

/** Where an import's row can take the artist. */
export interface Offers {
  rate(): void;
  browse(): void;
}
