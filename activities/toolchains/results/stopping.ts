// A runner that its settings tell to stop at the first failure says nothing of the tests after it.
import type { Texts } from '../project.ts';

const SETTINGS = [
  ...['json', 'jsonc', 'js', 'cjs', 'yml', 'yaml'].map((kind) => `.mocharc.${kind}`),
  ...['jest', 'vitest', 'vite', 'ava'].flatMap((tool) =>
    ['js', 'cjs', 'mjs', 'ts', 'mts', 'json'].map((kind) => `${tool}.config.${kind}`),
  ),
  ...['package.json', 'test/mocha.opts', '.rspec', 'phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'],
];
const STOPS =
  /\b(bail|failFast)["']?: *(true|[1-9]\d*)\b|^ *--(bail|fail-fast)\b|\bstopOn(Failure|Error|Defect)="true"/m;

export const stopsEarly = (project: Texts): boolean => SETTINGS.some((name) => STOPS.test(project.text(name)));
