// A failure is known by a name that has its file's path in it, so it has to follow that file to a new one.

/** Python and the JVM's languages name a file by its module. */
const IS_MODULE = /\.(py|java|kt|scala|groovy)$/;
const moduleOf = (path: string): string => path.replace(/\.\w+$/, '').replaceAll('/', '.');

/** A runner may name a file from any folder above it. */
function namesOf(from: string, to: string): [string, string][] {
  const top = from.slice(0, from.indexOf('/') + 1);
  const below = top && to.startsWith(top) ? namesOf(from.slice(top.length), to.slice(top.length)) : [];
  const asModules: [string, string][] = IS_MODULE.test(from) ? [[moduleOf(from), moduleOf(to)]] : [];
  return [[from, to], ...asModules, ...below];
}

/** The `known` failures as they would be named after `renames`. One that is among the `current` keeps its name. */
export function afterRenames(known: string[], renames: Map<string, string>, current: string[] = []): string[] {
  const names = new Map([...renames].flatMap(([from, to]) => namesOf(from, to)));
  // After a module may come a class and a method.
  const renamed = (word: string): string => {
    const dot = word.lastIndexOf('.');
    return names.get(word) ?? (dot > 0 ? renamed(word.slice(0, dot)) + word.slice(dot) : word);
  };
  // A test's title may name a file too.
  const unchanged = new Set(current);
  return known.map((id) => (unchanged.has(id) ? id : id.replace(/[\p{L}\d_./@-]+/gu, renamed)));
}
