import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives `work` a new, private folder, and removes that afterwards. */
export async function inScratch<Value>(
  work: (folder: string) => Promise<Value>,
  parent: string = tmpdir(),
): Promise<Value> {
  const folder = mkdtempSync(join(parent, 'bishop-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
