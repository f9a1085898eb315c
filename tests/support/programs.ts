import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { shellWord } from '../../activities/base/text/prose.ts';
import { ensurePrograms, SANDBOX_PROGRAMS } from '../../workers/programs.ts';
import { writeFiles } from './site.ts';

/** Puts what the tests run on PATH, by the same code that Bishop uses. */
export function provide(...more) {
  const confirm = process.stdin.isTTY
    ? async (question) => (await import('../../client/terminal/prompts.ts')).confirm(question)
    : undefined;
  return ensurePrograms(['temporal', ...SANDBOX_PROGRAMS, ...more], { say: console.error, confirm });
}

/**
 * A Temporal server begins by hashing its own program of 590 MB, and the tests start dozens. Run by the dynamic loader,
 * it hashes the loader. So a `temporal` that does that goes first on PATH, where the loader can run it.
 */
export function hastenTemporal(folder) {
  if (process.platform !== 'linux') return;
  const [loader] = /\/\S*\/ld-\S+/.exec(readFileSync('/proc/self/maps', 'utf8')) ?? [];
  const real = which.sync('temporal');
  if (!loader || spawnSync(loader, [real, '--version']).status !== 0) return;
  // The process takes its name from this link.
  const link = join(folder, 'temporal');
  symlinkSync(loader, link);
  // Several servers share the cores, and each lives briefly.
  const thrifty = 'GOMAXPROCS=1 GOGC=400';
  writeFiles(folder, { 'bin/temporal': `#!/bin/sh\n${thrifty} exec ${shellWord(link)} ${shellWord(real)} "$@"\n` });
  process.env.PATH = `${join(folder, 'bin')}:${process.env.PATH}`;
}

/** Every sandbox looks into and mounts each toolchain on PATH, so only the folders of what the tests run stay on it. */
export function narrowPath(...more) {
  const programs = ['node', 'npm', 'git', 'make', 'temporal', ...SANDBOX_PROGRAMS, ...more];
  const kept = [...programs.map((name) => dirname(which.sync(name))), '/usr/bin', '/bin', '/usr/sbin', '/sbin'];
  const folders = process.env.PATH.split(':').filter((folder) => kept.includes(folder));
  process.env.PATH = folders.join(':');
}

/** Puts a `bwrap` that the embedded server cannot use first on a site's PATH, as if on macOS. Sandboxes still work. */
export function exposeServer(site) {
  const real = which.sync('bwrap', { nothrow: true });
  if (!real) return;
  const bin = join(site.root, 'no-namespace');
  writeFiles(bin, {
    bwrap: `#!/bin/sh\ncase "$*" in '--dev-bind / / --unshare-net'*) exit 1;; esac\nexec '${real}' "$@"\n`,
  });
  site.env.PATH = `${bin}:${site.env.PATH}`;
}
