import type { RunHeading, TrendPoint } from "../types.js";

/** What `GET history` answers with. */
export interface Page {
  total: number;
  runs: RunHeading[];
  trend: TrendPoint[];
}
