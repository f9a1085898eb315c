// Ignored files of the user's checkout, such as .env, that their settings name for the workspace.
import { appendFileSync, copyFileSync, existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { settingsPath } from '../../base/settings/load.ts';
import { oneLine, type Part } from '../../base/text/prose.ts';
import { fields, userGit, usersIgnoreFile } from '../../git/git.ts';
import type { LocalSource } from '../../git/source.ts';
import { ignoreLineFor } from '../../git/work-tree.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { vacate } from '../../sandbox/vacate.ts';

const LIKELY = /^(\.env(\..+)?|\.dev\.vars|local\.properties|local_settings\.py|.+\.local\.(json|ya?ml|toml))$/;

/** Files that git does not track. A pattern is a file, a folder or a glob, from the top of the checkout. */
const matching = async ({ path, bare }: LocalSource, pattern: string): Promise<string[]> =>
  bare
    ? []
    : fields(await userGit(path)(['ls-files', '-z', '--others', '--', `:(glob)${pattern.replace(/^\/+/, '')}`]));

/** Gives what the user should know: the patterns that matched nothing. */
export async function copyNamedFiles(
  layout: Layout,
  source: LocalSource | undefined,
  patterns: string[],
): Promise<string[]> {
  const remarks: string[] = [];
  for (const pattern of patterns) {
    const originalOf = (path: string): string => join(source?.path ?? '', path);
    const matched = source ? await matching(source, pattern) : [];
    const found = matched.filter((path) => statSync(originalOf(path), { throwIfNoEntry: false })?.isFile());
    if (!found.length)
      remarks.push(`No untracked file matches "${oneLine(pattern)}", which your settings say to copy.`);
    for (const path of found) {
      if (existsSync(join(layout.repo, path))) continue;
      copyFileSync(originalOf(path), vacate(layout.repo, path));
      // It stays ignored even if a step takes its line out of .gitignore.
      appendFileSync(usersIgnoreFile(layout), `\n${ignoreLineFor(path)}\n`);
    }
  }
  return remarks;
}

/** Names the ignored files, at the top and in the app's folder, that tests are likely to miss. */
export async function leftBehind(source: LocalSource, patterns: string[], folder: string = '.'): Promise<Part> {
  const likely = [...new Set(['.', folder])]
    .filter((place) => !source.bare && existsSync(join(source.path, place)))
    .flatMap((place) =>
      readdirSync(join(source.path, place)).flatMap((name) => (LIKELY.test(name) ? join(place, name) : [])),
    );
  if (!likely.length) return false;
  const input = likely.map((path) => `${path}\0`).join('');
  // It fails when none is ignored.
  const ignored = await userGit(source.path)(['check-ignore', '-z', '--stdin'], { input }).catch(() => '');
  const copied = (await Promise.all(patterns.map((pattern) => matching(source, pattern)))).flat();
  const copy = fields(ignored).filter((path) => !copied.includes(path));
  const line = `"repositories": ${JSON.stringify({ [source.path]: { copy } })}`;
  return (
    copy.length &&
    `Ignored files stay behind: ${oneLine(copy.join(', '))}. If the tests need them, and the crew may read them, add to ${settingsPath()}: ${line}`
  );
}
