// Runs a file's tests on both databases.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, onTestFinished, vi } from 'vitest';
import { fileFinding } from '../../activities/lessons/findings.ts';
import { register } from '../../activities/missions/starting/register.ts';
import { openRecord } from '../../activities/record/database.ts';
import { newDatabase } from '../support/postgres.ts';
import { scratchFolder } from '../support/site.ts';

/** A home of the test's own, which this process then uses. Gives the environment that names its record. */
export function useHome(url = '') {
  const root = scratchFolder();
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const env = { BISHOP_HOME: join(root, 'home'), BISHOP_DATABASE_URL: url };
  mkdirSync(env.BISHOP_HOME);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return env;
}

/** The record that the environment names, until the test ends. */
export async function open() {
  const db = await openRecord();
  onTestFinished(() => db.destroy());
  return db;
}

/** `define` gets `url()` and `home()`, each for a record that nothing has opened, and `record()` for an open one. */
export function onBothDatabases(define) {
  describe.each(['sqlite', 'postgres'])('%s', (kind) => {
    const url = async () => (kind === 'postgres' ? newDatabase() : '');
    const home = async () => useHome(await url());
    define({ kind, url, home, record: () => home().then(open) });
  });
}

export const addMission = (db, id, repository = 'shop', goal = 'Improve the sample') =>
  register(db, { id, input: { goal, repo: repository }, repository });

let missions = 0;

/** Files a finding as a new mission would. */
export function file(db, repository, topic, rule, { mission = `filer-${++missions}`, step = 1, at, ...more } = {}) {
  const proposal = { role: 'junior', topic, observation: `Got ${topic} wrong.`, rule, ...more };
  return fileFinding(db, repository, proposal, { mission, step }, { at });
}
