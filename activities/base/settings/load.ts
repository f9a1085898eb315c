import { readFileSync } from 'node:fs';
import { type ParseError, parse, printParseErrorCode, visit } from 'jsonc-parser';
import type * as z from 'zod';
import { explain } from '../../../workflows/contract.ts';
import { codeOf, InputError } from '../errors.ts';
import { decodeExactly } from '../text/encoding.ts';
import { inHome } from './home.ts';
import { type Limits, Settings } from './schema.ts';

export const settingsPath = (): string => inHome('config.json');

export function loadSettings(): Settings {
  const path = settingsPath();
  return parseSettings(Settings, bytesOf(path), path);
}

function bytesOf(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw new InputError(`${path} cannot be read (${codeOf(error)}).`);
  }
}

/** JSON with comments and trailing commas. An empty file sets nothing. */
export function parseSettings<Value>(schema: z.ZodType<Value>, bytes: Buffer, name: string): Value {
  const text = decodeExactly(bytes, name);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new InputError(`${name}, line ${line}, is not valid JSON (${printParseErrorCode(errors[0].error)}).`);
  }
  refuseRepeats(text, name);
  const parsed = schema.safeParse(value ?? {});
  if (!parsed.success) throw new InputError(`${name}: ${explain(parsed.error)}`);
  return parsed.data;
}

/** The second would silently take the place of the first, and Bishop's own advice is often a line to add. */
function refuseRepeats(text: string, name: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(key, _offset, _length, line, _column, pathTo) {
      const path = JSON.stringify([...pathTo(), key]);
      if (seen.has(path))
        throw new InputError(
          `${name}, line ${line + 1}, has ${JSON.stringify(key)} a second time. Join the two into one.`,
        );
      seen.add(path);
    },
  });
}

/** A repository may lower a limit and never raise one. */
export function lowered(own: Limits, asked: Partial<Limits> = {}): { limits: Limits; ignored: string[] } {
  const limits = { ...own };
  const ignored: string[] = [];
  for (const [name, value] of Object.entries(asked) as [keyof Limits, number][]) {
    if (value > own[name]) ignored.push(name);
    else limits[name] = value;
  }
  return { limits, ignored };
}
