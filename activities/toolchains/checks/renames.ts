// A failure is known by a name that has its file's path in it, so it has to follow that file to a new one.
import { posix } from 'node:path';
import type { CheckResult } from './comparison.ts';

/** Python and Java name a file by its module. */
const moduleOf = (path: string): string => path.replace(/\.\w+$/, '').replaceAll('/', '.');

/** `renames` gives the new path for each old one. A runner names paths from the top, or from the app's `folder`. */
export function afterRenames(result: CheckResult, renames: Map<string, string>, folder: string = ''): CheckResult {
  const names = new Map(renames);
  for (const pair of renames) {
    const [from = '', to = ''] = pair.map((path) => posix.relative(`/${folder}`, `/${path}`));
    names.set(from, to);
    if (from.includes('/')) names.set(moduleOf(from), moduleOf(to));
  }
  // After a module may come a class and a method.
  const renamed = (word: string): string => {
    const dot = word.lastIndexOf('.');
    return names.get(word) ?? (dot > 0 ? renamed(word.slice(0, dot)) + word.slice(dot) : word);
  };
  return { ...result, failures: result.failures?.map((id) => id.replace(/[\p{L}\d_./@-]+/gu, renamed)) };
}
