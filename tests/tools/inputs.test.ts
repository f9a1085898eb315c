import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { checked } from '../../activities/crew/tool.ts';

const Shape = z.object({
  text: z.string(),
  count: z.int().optional(),
  items: z.array(z.object({ met: z.union([z.boolean(), z.literal('unknown')]), needs: z.array(z.int()) })).optional(),
});
const about = { name: 'sample', description: '', mutates: false, aliases: { n: 'count', label: null } };
const run = (input) => checked(about, Shape, async (handIn) => ({ text: 'Done.', handIn })).run(input, {});

test('lists, numbers and booleans mean the same as JSON text, at any depth, and text stays text', async () => {
  const item = fc.record({ met: fc.constantFrom(true, false, 'unknown'), needs: fc.array(fc.nat()) });
  const inputs = fc.record({ text: fc.json(), count: fc.nat(), items: fc.array(item) });
  const property = fc.property(inputs, fc.iterator(fc.boolean(), { minLength: Infinity }), async (input, coins) => {
    function garbled(value) {
      if (typeof value === 'string') return value;
      const parts = Object.entries(value).map(([key, part]) => [key, garbled(part)]);
      const whole = Array.isArray(value)
        ? parts.map(([, part]) => part)
        : parts.length
          ? Object.fromEntries(parts)
          : value;
      return coins.next().value ? JSON.stringify(whole) : whole;
    }
    expect((await run(garbled(input))).handIn).toEqual(input);
  });
  await fc.assert(property, { seed: 1 });
});

test('an argument is honoured under a usual name, or refused with the names that there are', async () => {
  expect((await run({ text: '', n: '2', label: 'x', items: null })).handIn).toEqual({ text: '', count: 2 });
  for (const [input, fault] of [
    [{ text: '', force: true }, 'There is no `force`, only: text, count, items.'],
    [{ text: '', constructor: 1 }, 'There is no `constructor`'],
    [{ text: '', items: [{ met: true, needs: [], why: '' }] }, 'There is no `items.0.why`, only: met, needs.'],
    [{ text: '', n: 1, count: 2 }, '`count` is given twice'],
    [{ text: '', count: 'two' }, 'count: '],
    [{ text: null }, 'text: '],
  ])
    expect(await run(input)).toEqual({ error: true, text: expect.stringContaining(fault) });
});
