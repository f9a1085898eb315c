import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ownSite } from '../support/fixtures.ts';
import { COMMAND, PROJECT } from '../support/site.ts';

const page = (name) => readFileSync(join(PROJECT, 'docs', name), 'utf8');

/** Without what differs from one run to the next: dates, folders, commits, times and costs. */
const steady = (output) =>
  output
    .replace(/mission-\d{8}/g, 'mission-DATE')
    .replace(/\S*\/bishop-demo-\w+/g, 'HOME')
    .replace(/\b[\da-f]{10}\b/g, 'COMMIT')
    .replace(/took [\w ]+ and/g, 'took TIME and')
    .replace(/\$0\.\d+/g, 'COST')
    .trim();

/** What the page shows, if that fits with any lines in place of each `…`. Otherwise the output, so that there is a diff. */
function abridged(output, shown) {
  const parts = shown.split(/^…$\n?/m).map(RegExp.escape);
  return new RegExp(`^${parts.join('[^]*')}$`).test(output) ? shown : output;
}

test("the tutorial's commands print what it shows, and the sample report is the real one", async () => {
  const sessions = page('tutorial.md').match(/(?<=```console\n)[^`]+/g);
  const examples = sessions.flatMap((session) => session.split(/^\$ /m).slice(1)).map((text) => text.split(/\n(.*)/s));
  const theBranch = "$(git branch --list 'bishop/*')";
  const commands = examples.map(([command]) => `${command.replace(/bishop\/\S+/, theBranch)} 2>&1\n`);
  const input = ['', ...commands, ''].join('echo @@@\n');

  const site = await ownSite();
  const { stdout } = await site.exec(process.execPath, [COMMAND, 'demo', '--shell'], { input });
  const outputs = stdout.split('@@@\n').slice(1).map(steady);

  expect(examples.length).toBeGreaterThan(5);
  for (const [i, [command, shown]] of examples.entries()) {
    const expected = steady(command === 'bishop report' ? page('sample-report.md').split('\n---\n')[1] : shown);
    expect(abridged(outputs[i], expected), command).toBe(expected);
  }
});

test("the demo plays a whole mission, uses nothing of the user's, and leaves nothing behind", async () => {
  const site = await ownSite({ settings: { roles: 'a mistake' } });
  const TMPDIR = join(site.root, 't');
  mkdirSync(TMPDIR);
  const env = { TMPDIR, TEMPORAL_ADDRESS: '127.0.0.1:1', BISHOP_DATABASE_URL: 'postgres://127.0.0.1:1/bishop' };

  const { stdout, exitCode } = await site.exec(process.execPath, [COMMAND, 'demo'], { env });

  expect(stdout).toMatch(/is scripted.*The tests fail.*Vasquez asks.*Answered.*fresh checkout.*## How to merge/s);
  expect(exitCode).toBe(0);
  expect(site.api.requests).toEqual([]);
  expect(readdirSync(site.home, { recursive: true })).toEqual(['.bishop', '.bishop/config.json']);
  expect(readdirSync(TMPDIR)).toEqual([]);
  await expect(fetch(/http:\S+/.exec(stdout)[0])).rejects.toThrow();
});
