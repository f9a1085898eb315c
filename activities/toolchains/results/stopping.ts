// A runner that its settings tell to stop at the first failure says nothing of the tests after it.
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

/** `commands` are the plain commands that the check stands for. */
export function stopsEarly(commands: string[], project: Texts): boolean {
  const words = commands.flatMap((command) => command.split(/\W+/));
  const files = Object.entries(SETTINGS).flatMap(([runner, names]) => (words.includes(runner) ? names : []));
  return files.some((name) => STOPS.test(project.text(name).replace(COMMENT, '')));
}
