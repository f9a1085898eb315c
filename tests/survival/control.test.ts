// Whatever has happened to Bishop's home, the user can stop what runs, and keeps what was made.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { linuxTest } from '../support/platform.ts';
import { isRunning } from '../support/processes.ts';
import { eventually, PROJECT, writeFiles } from '../support/site.ts';

const site = sharedSite();

async function working() {
  const mission = site.mission({ fault: () => 'hold' });
  await mission.run('--detach');
  await mission.held();
  return mission;
}

test('run passes over an id whose folder the record does not know, and leaves the folder alone', async () => {
  const today = new Date().toLocaleDateString('sv').replaceAll('-', '');
  const older = join(site.state, 'workspaces', `mission-${today}-01`);
  writeFiles(older, { 'repo/work.txt': 'Not pushed' });
  const { state, id } = await site.mission().run();
  expect([state, older.endsWith(id)]).toEqual(['done', false]);
  expect(readFileSync(join(older, 'repo/work.txt'), 'utf8')).toBe('Not pushed');
});

test('with a broken config.json, cancel, down and the record work, and no worker starts', async () => {
  const [first, second] = await Promise.all([working(), working()]);
  site.configure({ limits: { budget: 1 } });
  expect((await site.json('cancel', first.id)).state).toBe('cancelled');
  expect(await site.json('down')).toEqual({ stopped: true });

  const { state, stderr } = await site.json('cancel', second.id);
  expect([state, stderr]).toEqual(['cancelled', expect.stringContaining('"budget"')]);
  for (const command of ['status', 'log', 'report']) expect((await site.bishop(command, second.id)).stderr).toBe('');

  site.configure({});
  const described = () => site.temporal('workflow', 'describe', '-w', second.id, '-o', 'json').then(JSON.parse);
  await eventually(async () => (await described()).closeEvent);
  expect((await described()).workflowExecutionInfo.status).toMatch(/CANCELED/);
  expect(second.requests).toHaveLength(1);
});

test('down finds the background processes when the run folder has been deleted', async () => {
  const { pids } = await site.json('up');
  rmSync(join(site.state, 'run'), { recursive: true });
  expect(await site.json('down')).toEqual({ stopped: true });
  // A process lets go of its lock a moment before it is gone.
  await eventually(() => !Object.values(pids).some(isRunning), 'the background processes to end', 10);
});

linuxTest(
  'the library starts things again after stopBackground(), even as a uid with no name and no HOME',
  async () => {
    const { goal, repo } = site.mission();
    const program = `
    const { Bishop, stopBackground } = await import(${JSON.stringify(join(PROJECT, 'dist/index.js'))});
    const bishop = await Bishop.open();
    const { id } = await bishop.run({ ...${JSON.stringify({ goal, repo })}, reviewPlan: true });
    await bishop.watch(id);
    await stopBackground();
    await bishop.answer(id, { accept: true });
    const { state, question } = await bishop.watch(id);
    console.log(question?.text ?? state);
    await bishop.close();`;
    const stranger = ['--dev-bind', '/', '/', '--unshare-user', '--uid', '54321', '--gid', '54321'];
    const node = [process.execPath, '--input-type=module', '-e', program];
    const { stdout, stderr } = await site.exec('bwrap', [...stranger, ...node], { env: { HOME: undefined } });
    expect(stdout, stderr).toBe('done');
  },
);

test('everything stops when Bishop’s home is gone, and nothing makes it again', async () => {
  const { pids } = await site.json('up');
  const { child: foreground } = await site.startWorker();
  onTestFinished(() => foreground.kill('SIGKILL'));
  rmSync(site.state, { recursive: true, maxRetries: 3 });
  expect(await foreground).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('has been deleted') });
  await eventually(() => !Object.values(pids).some(isRunning));
  expect(existsSync(site.state)).toBe(false);
});
