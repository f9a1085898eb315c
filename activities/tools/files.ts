// How the file tools load and save.
import {
  chmodSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import iconv from 'iconv-lite';
import { isWithin } from '../base/paths.ts';
import { type Encoding, encodingOf } from '../base/text/encoding.ts';

export const LARGEST = 64 * 2 ** 20;

/** One fixed name, which git is told to ignore in case a kill leaves it behind. */
export const DRAFT = '.bishop-draft';

/** Where a path that a model gave leads. It writes its own folders as it would in a command. */
export const locate = (path: string): string =>
  spelling(path.replace(/^(?:~|\$\{?(HOME|TMPDIR)\}?)(?=\/|$)/, (start, name = 'HOME') => process.env[name] ?? start));

/** An accent can be one character or two. A model types one, and macOS tools often save a name with two. */
function spelling(path: string): string {
  if (existsSync(path) || !/\P{ASCII}/u.test(path)) return path;
  const [folder, name] = [spelling(dirname(path)), basename(path)];
  const forms = [name, name.normalize('NFD'), name.normalize('NFC')].map((form) => join(folder, form));
  return forms.find((form) => existsSync(form)) ?? join(folder, name);
}

/** The first bytes of a file, which tell its kind. */
export function startOfFile(path: string | Buffer): Buffer {
  const [start, file] = [Buffer.alloc(16), openSync(path, 'r')];
  try {
    return start.subarray(0, readSync(file, start));
  } finally {
    closeSync(file);
  }
}

export function refuseBinary(path: string, start: Buffer, size: number): void {
  if (iconv.decode(start.subarray(0, 8000), encodingOf(start.subarray(0, 2))).includes('\0'))
    throw new Error(`${path} is a binary file of ${size} bytes.`);
}

export function loadText(path: string): { bytes: Buffer; encoding: Encoding } {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no file ${path}. Use glob to find its name.`);
  if (stats.isDirectory()) throw new Error(`${path} is a folder.`);
  if (!stats.isFile()) throw new Error(`${path} is a pipe, socket or device, not a file.`);
  if (stats.size > LARGEST)
    throw new Error(`${path} has ${stats.size} bytes, too many to edit. Change it with a command.`);
  const bytes = readFileSync(path);
  refuseBinary(path, bytes, bytes.length);
  return { bytes, encoding: encodingOf(bytes) };
}

/** Where a path really leads, whether or not its last parts, or a link's target, exist. */
function landing(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path);
  const folder = landing(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? landing(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/** Replaces a file whole or not at all, through any link, and keeps its mode. */
export function save(path: string, bytes: Buffer, writable: string[]): void {
  const target = landing(resolve(path));
  // The sandbox would let a write to /tmp succeed, and drop it when the call ends.
  if (!writable.some((folder) => isWithin(folder, target))) {
    throw new Error(`${path} is outside the repository. For a scratch file, use ${writable[1]}.`);
  }
  const existing = statSync(target, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new Error(`${path} is not a regular file.`);
  mkdirSync(dirname(target), { recursive: true });
  const draft = join(dirname(target), DRAFT);
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, bytes, { flag: 'wx' });
    if (existing) chmodSync(draft, existing.mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
