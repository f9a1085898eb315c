// Folders of packages on this machine that the user's pip or uv installs from.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import { inHome, userHome } from '../../base/settings/home.ts';
import type { RegistryConfig } from './registries.ts';

/** A value can go on over indented lines. */
const SOURCE_SETTING = /^[ \t]*(?:find[-_]links|(?:extra[-_])?index[-_]url)[ \t]*[=:](.*(?:\r?\n[ \t]+.*)*)/gm;
const SOURCE_VARIABLE = /^(PIP|UV)_(FIND_LINKS|.*INDEX_URL)$/;

export function wheelhousesOf({ files, env }: RegistryConfig): string[] {
  const values = [
    ...files.flatMap(({ text }) => [...text.matchAll(SOURCE_SETTING)].map(([, value = '']) => value)),
    ...Object.entries(env).flatMap(([name, value]) => (SOURCE_VARIABLE.test(name) ? value : [])),
  ];
  return (
    values
      .flatMap((value) => value.split(/[\s"',[\]]+/))
      .map((source) => source.replace(/^file:\/\//, ''))
      .filter((path) => path.startsWith('/') && existsSync(path))
      // An index's pages link to files that lie beside it.
      .map((path) => (basename(path) === 'simple' ? dirname(path) : path))
      .filter((path) => ![userHome(), inHome()].some((own) => isWithin(realpathSync(path), own)))
  );
}
