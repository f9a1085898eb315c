// The package as `npm pack` makes it, outside the checkout, with only the dependencies that it declares.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { PROJECT, writeFiles } from '../support/site.ts';

const site = sharedSite();
const inApp = (...path) => join(site.home, 'app', ...path);

beforeAll(async () => {
  // Packing runs the build, which must not replace the dist/ that other tests are using.
  const copy = join(site.root, 'checkout');
  cpSync(PROJECT, copy, {
    recursive: true,
    filter: (path) => !/^(node_modules|dist|\.git)(\/|$)/.test(path.slice(PROJECT.length)),
  });
  symlinkSync(join(PROJECT, 'node_modules'), join(copy, 'node_modules'));
  // The same sources have just been built, so this copy's build takes that result.
  writeFiles(copy, {
    'build.ts': `import { cpSync } from 'node:fs'; cpSync(${JSON.stringify(join(PROJECT, 'dist'))}, 'dist', { recursive: true });`,
  });
  await execa('npm', ['pack', '--offline', '--pack-destination', site.root], { cwd: copy });
  const { name, version, dependencies } = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));
  mkdirSync(inApp('node_modules', name), { recursive: true });
  await execa('tar', [
    '-xzf',
    join(site.root, `${name}-${version}.tgz`),
    '--strip-components=1',
    '-C',
    inApp('node_modules', name),
  ]);
  for (const dependency of [...Object.keys(dependencies), '@types/node']) {
    mkdirSync(dirname(inApp('node_modules', dependency)), { recursive: true });
    symlinkSync(join(PROJECT, 'node_modules', dependency), inApp('node_modules', dependency));
  }
});

test('the example in the docs runs a mission', async () => {
  const { goal, repo } = site.mission();
  cpSync(inApp('node_modules/bishop-harness/docs/example.mjs'), inApp('example.mjs'));
  const { stdout, stderr, exitCode } = await site.exec(process.execPath, [inApp('example.mjs'), goal, repo]);
  expect([exitCode, stderr, stdout]).toEqual([
    0,
    '',
    expect.stringMatching(/Add a file[\s\S]*is done, on bishop\/mission-/),
  ]);
  expect((await site.exec(inApp('node_modules/bishop-harness/dist/bishop.js'), ['status'])).stdout).toContain('done');
});

test('a program can be the worker, and use the signal definitions with Temporal’s own client, all with types', async () => {
  const program = `
    import { Client, Connection } from '@temporalio/client';
    import { answerSignal, Bishop, statusQuery, stopBackground } from 'bishop-harness';
    import { startWorker } from 'bishop-harness/worker';

    await stopBackground();
    const worker = await startWorker();
    const bishop = await Bishop.open();
    const { id } = await bishop.run({ goal: process.argv[2], repo: process.argv[3], reviewPlan: true });
    await bishop.watch(id);
    const handle = new Client({ connection: await Connection.connect({ address: worker.address }) }).workflow.getHandle(id);
    console.log((await handle.query(statusQuery)).question?.reason);
    await handle.signal(answerSignal, { accept: true });
    console.log((await handle.result()).state);
    await Promise.all([bishop.close(), worker.stop()]);`;
  writeFiles(inApp(), {
    'program.mjs': program,
    'typed.mts': program,
    'mistyped.mts': program.replace('accept: true', 'accept: 1'),
  });
  const { goal, repo } = site.mission();
  expect(await site.exec(process.execPath, [inApp('program.mjs'), goal, repo])).toMatchObject({
    exitCode: 0,
    stdout: 'plan\ndone',
  });

  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--types', 'node'];
  const { stdout } = await execa(join(PROJECT, 'node_modules/.bin/tsc'), [...options, 'typed.mts', 'mistyped.mts'], {
    cwd: inApp(),
    reject: false,
  });
  expect([...new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm))]).toEqual(['mistyped.mts']);
});
