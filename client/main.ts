#!/usr/bin/env node
// Starts the `bishop` command. It loads next to nothing, since an older Node has to get as far as being turned down.
import { existsSync } from 'node:fs';
import Module from 'node:module';
import { compileCacheIn, namedHome } from '../activities/base/settings/home.ts';

if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(`Bishop needs Node 26, and this is ${process.version}.`);
  console.error('To keep this one on PATH for your project, run: /path/to/node26 /path/to/bishop');
  process.exit(2);
}

// Asking for help must not make a home.
if (existsSync(namedHome())) Module.enableCompileCache(compileCacheIn(namedHome()));

const { runCommand } = await import('./cli.ts');
await runCommand();
