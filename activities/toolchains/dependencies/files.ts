// A folder's files, for a process outside the sandbox. Nothing may be running in the folder, and no link is followed.
import { lstatSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { decode } from '../../base/text/encoding.ts';
import { fields, workspaceGit } from '../../git/git.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { vacate } from '../../sandbox/vacate.ts';

export interface Files {
  /** All that git would commit. */
  paths: string[];
  /** It gives plain newlines, and `write` puts the file's own back. */
  read(path: string): string | undefined;
  write(path: string, text: string): void;
}

export async function filesOf(layout: Layout): Promise<Files> {
  const repo = realpathSync(layout.repo);
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const isFile = (path: string): boolean => {
    try {
      return lstatSync(path).isFile() && realpathSync(path) === path;
    } catch {
      return false;
    }
  };
  return {
    paths: [...new Set(fields(await workspaceGit(layout)(listing)))],
    read: (path) => (isFile(join(repo, path)) ? decode(readFileSync(join(repo, path))) : undefined),
    write(path, text) {
      const file = join(repo, path);
      if (!isFile(file)) return writeFileSync(vacate(repo, path), text);
      writeFileSync(file, readFileSync(file).includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
    },
  };
}

/** A folder of the repository and those above it, the nearest first. The top is `.`. */
export const upFrom = (folder: string): string[] => (folder === '.' ? ['.'] : [folder, ...upFrom(dirname(folder))]);
