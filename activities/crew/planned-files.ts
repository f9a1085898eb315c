// The files that the plan names for a step. Shown in a brief, they save the turns that would go on reading them.
import { codeBlock, section } from '../base/text/markdown.ts';
import { bullets, paragraphs } from '../base/text/prose.ts';
import { printablePath } from '../git/diff.ts';
import { inRepository, readTexts } from '../git/files.ts';
import { objectGit } from '../git/git.ts';
import type { Plan } from '../record/artifacts.ts';
import type { Layout } from '../sandbox/layout.ts';
import { PAGE } from '../tools/tool.ts';

const MOST_FILES = 30;
/** A file that takes more than one `read` is better searched than read whole. */
const ROOM = { each: PAGE, all: 2 * PAGE };

/** The git tree that a role is about to work on, and which of its files to show. */
export interface Reading {
  tree: string;
  paths: string[];
}

export const tidyPaths = (given: string[] = []): string[] =>
  [...new Set(given.flatMap((path) => inRepository(path) ?? []))].slice(0, MOST_FILES);

export const filesPlannedFor = (plan: Plan | undefined, step: number): string[] =>
  plan?.steps.find(({ id }) => id === step)?.files ?? [];

export const isCommon = (plan: Plan | undefined, path: string): boolean =>
  (plan?.steps.filter(({ files }) => files?.includes(path)).length ?? 0) > 1;

/** `common` has the files that other steps name too. It is the same text for each of them, and so can be cached. */
export async function showFiles(
  layout: Layout,
  plan: Plan | undefined,
  { tree, paths }: Reading,
): Promise<{ common: string; own: string }> {
  const common = paths.filter((path) => isCommon(plan, path)).sort();
  const own = paths.filter((path) => !common.includes(path));
  const texts = await readTexts(objectGit(layout), tree, [...common, ...own], ROOM);
  const shown = (some: string[]): string =>
    paragraphs(
      ...some.map(
        (path) =>
          texts.has(path) &&
          section(
            `The whole of ${printablePath(path)}, as it was when this call began`,
            codeBlock(texts.get(path) ?? ''),
          ),
      ),
    );
  const unseen = paths.filter((path) => !texts.has(path));
  return {
    common: shown(common),
    own: paragraphs(
      shown(own),
      section('Also named by the plan, but missing, too large or not plain text', bullets(unseen.map(printablePath))),
    ),
  };
}
