import type { Issue } from '../review-output.ts';

/** An issue as a tool reports it: `file` may still be absolute, or a URL. */
export interface Reported extends Issue {
  /** What tells it from others in its file and rule, where the message varies from run to run. */
  identity?: string;
}
