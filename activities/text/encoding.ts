import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { InputError } from '../errors.ts';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

/** Windows-1252 stands for every legacy encoding: one character a byte, so edits can leave the other bytes alone. */
export function encodingOf(bytes: Buffer): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** The text as a reader sees it: no BOM, and plain newlines. */
export const decode = (bytes: Buffer): string => iconv.decode(bytes, encodingOf(bytes)).replaceAll('\r\n', '\n');

/** A goal or a setting is acted on, so its encoding is never guessed. */
export function decodeExactly(bytes: Buffer, name: string): string {
  const text = decode(bytes);
  if (encodingOf(bytes) !== 'windows-1252' && !text.includes('\0')) return text;
  throw new InputError(`${name} is not text in a Unicode encoding. Save it as UTF-8.`);
}
