import type { RunHeading, TrendPoint } from "../types.js";

/** What `GET history` answers with. */
export interface Page {
  /** If given, each of `runs` holds one picture, best first, and `total` counts those. */
  ranked?: "promising" | "similar" | "meaning";
  total: number;
  runs: RunHeading[];
  trend: TrendPoint[];
}
