// pip writes no manifest, so a new requirement is put where the project keeps its others.
import { basename, join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { DEV_LISTS, RUNTIME_LISTS } from '../ecosystems/python-project.ts';
import type { Files } from './files.ts';
import { pythonName, requirementOf } from './manifests.ts';

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'[^'\n]*'`;

/** A requirement's name, extras, version, marker and comment. */
const PARTS = /^([\w.-]+) *(\[.*?\])?(.*?)( *;.*?)?(\s+#.*)?$/;

const isSame = (a: string, b: string): boolean =>
  pythonName(requirementOf(a).name) === pythonName(requirementOf(b).name);

/** `wheels` are the files that were fetched, which tell the version of a package that was asked for without one. */
export function listRequirements(
  { files, folder, packages, dev }: { files: Files; folder: string; packages: string[]; dev: boolean },
  wheels: string[],
): void {
  const pyproject = join(folder, 'pyproject.toml');
  const lists = (dev ? DEV_LISTS : RUNTIME_LISTS).map((name) => join(folder, name));
  for (const spec of packages) {
    const wheel = wheels.map((path) => basename(path).split('-')).find(([name = '']) => isSame(name, spec));
    const bound = (operator: string): string => (wheel && !/[<>=;]/.test(spec) ? spec + operator + wheel[1] : spec);
    const list = lists.find((path) => files.read(path) !== undefined);
    const project = !list && inPyproject(files.read(pyproject) ?? '', bound('>='), dev);
    const [path = ''] = list ? [list] : lists;
    if (project) files.write(pyproject, project);
    else files.write(path, inList(unhashed(files, path), bound('==')));
  }
}

/** pip refuses a list in which only some requirements have a hash. */
function unhashed(files: Files, path: string): string {
  const text = files.read(path) ?? '';
  if (!/^[^#\n]*--hash/m.test(text)) return text;
  throw new InputError(`${path} pins hashes, so no package can be added here. Say in your hand-in what you needed.`);
}

function inList(text: string, requirement: string): string {
  const lines = text.trim() ? text.trimEnd().split('\n') : [];
  const isOld = (line: string): boolean => isSame(line.trim(), requirement);
  const replaced = lines.map((line) => (isOld(line) ? inPlaceOf(line, requirement) : line));
  return [...replaced, ...(lines.some(isOld) ? [] : [requirement]), ''].join('\n');
}

/** A new version keeps the extras, the marker and the comment of the old, unless it has its own. */
function inPlaceOf(old: string, requirement: string): string {
  const [, , oldExtras = '', , oldMarker = '', comment = ''] = PARTS.exec(old.trim()) ?? [];
  const [, name, extras = oldExtras, version, marker = oldMarker] = PARTS.exec(requirement) ?? [];
  return `${name}${extras}${version}${marker}${comment}`;
}

/** Nothing, if the file has no list for it. */
function inPyproject(text: string, requirement: string, dev: boolean): string | undefined {
  const [table, key] = dev ? ['project\\.optional-dependencies', '(?:dev|tests?)'] : ['project', 'dependencies'];
  const start = `^\\[${table}\\].*\\n(?:(?!\\[).*\\n)*?${key}\\s*=\\s*\\[`;
  const found = new RegExp(`(${start})((?:${STRING}|#.*\\n|[\\s,])*)\\]`, 'm').exec(text);
  if (!found) return undefined;
  const [, opening = '', items = ''] = found;
  const entry = JSON.stringify(requirement);
  const isOld = (item: string): boolean => isSame(item.slice(1, -1), requirement);
  const strings = new RegExp(STRING, 'g');
  const replaced = items.replace(strings, (old) =>
    isOld(old) ? JSON.stringify(inPlaceOf(old.slice(1, -1).replaceAll('\\"', '"'), requirement)) : old,
  );
  const newLine = /\n[ \t]+/.exec(items)?.[0];
  const added = newLine ? `${newLine}${entry},${items}` : items.trim() ? `${entry}, ${items}` : entry;
  const from = found.index + opening.length;
  return text.slice(0, from) + (items.match(strings)?.some(isOld) ? replaced : added) + text.slice(from + items.length);
}
