// Source files for the jobs to read and edit.
import { range } from './timing.ts';

/** A module of about 60 lines and 1.7 kB, unlike that of any other name. */
export const moduleOf = (name) =>
  [
    `// Charges for ${name}, in cents.\nexport const revision = 'draft';\n`,
    ...range(10).map(
      (tier) =>
        `/** The charge at tier ${tier}. */\nexport function ${name}Tier${tier}(units) {\n` +
        `  if (units < 0) throw new RangeError('units');\n  return Math.round(units * ${100 - tier});\n}\n`,
    ),
  ].join('\n');

export const partPath = (i) => `src/part${i}.js`;
export const parts = (count) => Object.fromEntries(range(count).map((i) => [partPath(i), moduleOf(`part${i}`)]));
