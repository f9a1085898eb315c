// A runner that its settings tell to stop at the first failure says nothing of the tests after it.
import { posix } from 'node:path';
import { upFrom } from '../dependencies/files.ts';
import { type PlainCommand, unfolded } from '../detection/unfolding.ts';
import type { Texts } from '../project.ts';

const configsOf = (tool: string): string[] =>
  ['js', 'cjs', 'mjs', 'ts', 'mts', 'json'].map((kind) => `${tool}.config.${kind}`);

const SETTINGS: Record<string, string[]> = {
  mocha: ['package.json', ...['json', 'jsonc', 'js', 'cjs', 'yml', 'yaml'].map((kind) => `.mocharc.${kind}`)],
  jest: ['package.json', ...configsOf('jest')],
  vitest: [...configsOf('vitest'), ...configsOf('vite')],
  ava: ['package.json', ...configsOf('ava')],
  rspec: ['.rspec'],
  phpunit: ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'],
};
const COMMENT = /^\s*(\/\/|#).*/gm;
const STOPS = /\b(bail|failFast)["']?: *(true|[1-9]\d*)\b|^ *--fail-fast\b|\bstopOn(Failure|Error|Defect)="true"/m;

/** A runner takes its settings from the folder that it runs in, or from one above that. */
function settingsOf({ command, folder }: PlainCommand): string[] {
  const words = command.split(/\W+/);
  const names = Object.entries(SETTINGS).flatMap(([runner, files]) => (words.includes(runner) ? files : []));
  return upFrom(folder).flatMap((above) => names.map((name) => posix.join(above, name)));
}

export const stopsEarly = (command: string, project: Texts): boolean =>
  unfolded(command, project)
    .filter(({ isFollowed }) => !isFollowed)
    .flatMap(settingsOf)
    .some((path) => STOPS.test(project.text(path).replace(COMMENT, '')));
