import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { InputError } from '../activities/base/errors.ts';
import { oneLine } from '../activities/base/text/prose.ts';
import { isUrl } from '../activities/git/address.ts';
import { repositoryNameOf } from '../activities/git/source.ts';
import type { Db } from '../activities/record/tables.ts';

/** What the record knows a repository as, from its path, its URL, or the short name that a list shows. */
export async function repositoriesNamed(db: Db, given: string): Promise<string[]> {
  const known = await db.selectFrom('missions').select(['repo', 'repository']).distinct().execute();
  const name =
    isUrl(given) || existsSync(given) ? await repositoryNameOf(isUrl(given) ? given : resolve(given)) : undefined;
  const exact = known.filter(({ repo, repository }) => repository === name || repo === resolve(given));
  const found = exact.length
    ? exact
    : known.filter(({ repo }) => shortName(repo).toLowerCase() === given.toLowerCase());
  if (found.length) return found.map(({ repository }) => repository);
  if (name) return [name];
  throw new InputError(
    `No mission has worked on ${oneLine(given)}. Name a repository by its path, its URL or its folder's name.`,
  );
}

/** What people call a repository. */
export const shortName = (repo: string): string => oneLine(basename(repo.replace(/[/.]+git\/*$/, '')), 40);
