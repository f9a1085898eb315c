// Shows a commit as a project, with no work tree.
import { decode } from '../../base/text/encoding.ts';
import { pathsIn, readFiles } from '../../git/files.ts';
import type { Git } from '../../git/git.ts';
import type { Project } from '../project.ts';

/** One file may name another, so `read` runs again with the texts that it asked for, until it asks for no more. */
export async function readCommit<Value>(
  git: Git,
  commit: string,
  read: (project: Project) => Value,
  listed?: string[],
): Promise<Value> {
  const files = listed ?? (await pathsIn(git, commit));
  const present = new Set(files);
  const texts = new Map<string, string>();
  for (;;) {
    const wanted = new Set<string>();
    const text = (path: string): string => {
      if (present.has(path) && !texts.has(path) && !path.includes('\n')) wanted.add(path);
      return texts.get(path) ?? '';
    };
    const value = read({ files, has: (path) => present.has(path), text });
    if (!wanted.size) return value;
    const contents = await readFiles(git, commit, [...wanted]);
    for (const path of wanted) texts.set(path, decode(contents.get(path) ?? Buffer.alloc(0)));
  }
}
