import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from './support/site.ts';

const LAYERS = ['workflows', 'activities', 'workers', 'client'];
const layerOf = (path) => LAYERS.indexOf(path.split('/')[0]);

test('imports run one way: client, workers, activities, workflows', () => {
  const files = LAYERS.flatMap((layer) =>
    readdirSync(join(PROJECT, layer), { recursive: true }).map((name) => join(layer, name)),
  );
  const imports = files
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => {
      const named = readFileSync(join(PROJECT, file), 'utf8').match(/(?<=(from |import[ (])')\.[^']+/g) ?? [];
      return named.map((path) => [file, join(file, '..', path)]);
    });
  expect(imports).toContainEqual(['activities/host.ts', 'workflows/activities.ts']);
  expect(imports.filter(([from, to]) => layerOf(to) > layerOf(from) || layerOf(to) < 0)).toEqual([]);
});
