// A work tree's paths travel as Latin-1, which keeps the bytes of a name that is not UTF-8.
import type { Layout } from '../sandbox/layout.ts';

export const bytesOf = (path: string): Buffer => Buffer.from(path, 'latin1');
export const onDisk = ({ repo }: Layout, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${repo}/`), bytesOf(path)]);
