// Every tool as a model sees it. The inputs are checked against these same schemas at dispatch.
import * as z from 'zod';

const path = z.string().min(1).describe('Relative to the repository, or absolute.');
const nonBlank = z.string().trim().min(1);

const SANDBOXED = {
  read: {
    description: 'Read a text file with line numbers, a page at a time, or list a folder.',
    input: z.object({
      file_path: path,
      offset: z.number().min(0).optional().describe('The first line.'),
      limit: z.number().min(1).optional().describe('How many lines.'),
      column: z.number().min(1).optional().describe('The first character of each line, for very long lines.'),
    }),
  },
  glob: {
    description: 'List the files that match a glob such as `src/**/*.ts`. Skips what git ignores.',
    input: z.object({ pattern: z.string().min(1) }),
  },
  grep: {
    description: 'Search file contents with a ripgrep regular expression. Skips what git ignores.',
    input: z.object({
      pattern: z.string().min(1),
      path: z.string().optional().describe('A file or folder.'),
      context: z.number().min(0).optional().describe('Lines to show around each match.'),
    }),
  },
  edit: {
    description:
      'Replace text that occurs exactly once in a file. Line endings and encoding are kept for you. ' +
      'Leave out the line numbers that read shows.',
    input: z.object({
      file_path: path,
      old_string: z.string().min(1),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    }),
  },
  write: {
    description: 'Create a file, with its folders, or replace all of one. Use edit to change part of a file.',
    input: z.object({ file_path: path, content: z.string() }),
  },
  bash: {
    description:
      "Run a command in a new shell at the repository's root, with no terminal and no input. " +
      'A process started with `&` lives until you hand in. Long output keeps its head and tail.',
    input: z.object({
      command: nonBlank,
      timeout_seconds: z.number().min(1).optional().describe('120 unless you ask for more.'),
    }),
  },
};

const ADVISORY = {
  recall: {
    description: "Search this repository's past missions: their goals, plans, review issues and debriefs.",
    input: z.object({ query: nonBlank }),
  },
  ask: {
    description: 'Ask the human one question. The whole mission waits, perhaps all night, until they answer.',
    input: z.object({ question: nonBlank }),
  },
};

export const TOOLS = { ...SANDBOXED, ...ADVISORY };
export type ToolName = keyof typeof TOOLS;
export type SandboxedName = keyof typeof SANDBOXED;
export type InputOf<Name extends ToolName> = z.infer<(typeof TOOLS)[Name]['input']>;

export const MUTATING: readonly string[] = ['edit', 'write', 'bash'] satisfies ToolName[];
