import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { startPostgres } from './postgres-server.ts';
import { hastenTemporal, narrowPath, provide } from './programs.ts';
import { Site, scratchFolder } from './site.ts';

const PROGRAMS = ['initdb', 'git-lfs', 'ssh-keygen', 'tmux'];

/** The tests drive the built command, so it is built first. What they share is closed last. */
export default async function setup(project) {
  const [postgres] = await Promise.all([provide(...PROGRAMS).then(startPostgres), execa('npm', ['run', 'build'])]);
  const [folder, programs] = [scratchFolder(), scratchFolder()];
  hastenTemporal(programs);
  narrowPath(...PROGRAMS);
  // Each site would otherwise compile Bishop again, for the cache in its own home.
  process.env.NODE_COMPILE_CACHE = join(programs, 'compiled');
  project.provide('commonSites', folder);
  project.provide('postgres', postgres.url);
  return async () => {
    const sites = await Promise.all(readdirSync(folder).map((name) => new Site().open({ root: join(folder, name) })));
    await Promise.all([postgres.stop(), ...sites.map((site) => site.close())]);
    for (const path of [folder, programs]) rmSync(path, { recursive: true });
  };
}
