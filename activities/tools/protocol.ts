// What the worker and the runner say to each other, one line of JSON at a time.
import type { ToolResult } from '../record/journal.ts';
import type { InputOf, SandboxedName } from './definitions.ts';

/** The first line. */
export interface Orders {
  root: string;
  /** The repository, the temp folder, and what the user's settings add. */
  writable: string[];
  ripgrep: string;
  /** Added to the sandbox's own variables, for commands. */
  env: Record<string, string>;
  /** Whether this role can run commands. */
  shell: boolean;
  /** The runner stops once this file holds a higher number than `fence`: another has taken its place. */
  fenceFile: string;
  fence: number;
}

export type ToolCall = { [Name in SandboxedName]: { name: Name; input: InputOf<Name> } }[SandboxedName];

export type { ToolResult };

/** The most characters that one result gives a model. */
export const PAGE = 50_000;
