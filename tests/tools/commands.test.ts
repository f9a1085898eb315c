import { existsSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Output } from '../../activities/tools/output.ts';
import { Shell } from '../../activities/tools/shell.ts';
import { commonSite } from '../support/fixtures.ts';
import { bash, handIn, planOf, write } from '../support/script.ts';
import { eventually } from '../support/site.ts';
import { enterFolder } from './folder.ts';

const site = commonSite();

function openShell() {
  enterFolder();
  const shell = new Shell({ PATH: process.env.PATH }, `bishop-${process.pid}-`);
  // The next shell is started just after each result.
  const close = () => new Promise(setImmediate).then(() => shell.killAll());
  onTestFinished(close);
  return { close, run: (command, timeout_seconds = 600) => shell.run(command, timeout_seconds) };
}

/** A child that has left its process group and lost its parent. It prints its id. */
const DAEMON = `node -p "const c = require('child_process').spawn('sleep', ['500'], { detached: true, stdio: 'ignore' }); c.unref(); c.pid"`;
function isAlive(pid) {
  try {
    // A dead process that nobody has reaped still takes signals.
    return process.kill(pid, 0) && !(existsSync('/proc') && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')));
  } catch {
    return false;
  }
}
const pidsIn = ({ text }) => text.match(/^\d+$/gm)?.map(Number) ?? [];

test('cut output is its own head and tail in whole characters, and counts every byte between', async () => {
  const run = fc.tuple(fc.constantFrom('a', 'é', '表', '😀', 'z\n'), fc.integer({ min: 1, max: 9000 }));
  const holds = (runs, sizes) => {
    const whole = runs.map(([unit, times]) => unit.repeat(times)).join('');
    const bytes = Buffer.from(whole);
    const output = new Output();
    for (let [at, i] = [0, 0]; at < bytes.length; at += sizes[i++ % sizes.length])
      output.add(bytes.subarray(at, at + sizes[i % sizes.length]));
    const [head, dropped = 0, tail = ''] = `${output}`.split(/\n\[(\d+) bytes dropped\]\n/);
    expect([whole.startsWith(head), whole.endsWith(tail), `${output}`.isWellFormed()]).toEqual([true, true, true]);
    expect(Buffer.byteLength(head + tail)).toBe(bytes.length - dropped);
    expect(bytes.length - dropped).toBeLessThanOrEqual(30_000);
    expect(bytes.length - dropped).toBeGreaterThanOrEqual(Math.min(bytes.length, 30_000 - 6));
  };
  const sizes = fc.array(fc.integer({ min: 97, max: 40_000 }), { minLength: 1 });
  await fc.assert(fc.property(fc.array(run, { maxLength: 7 }), sizes, holds), { seed: 4, numRuns: 400 });
});

test('a gigabyte of output comes back as head, tail, the amount dropped and the exit code, in bounded memory', async () => {
  // The process's own peak may be an earlier file's.
  const before = process.memoryUsage.rss();
  let peak = before;
  const watching = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 10);
  onTestFinished(() => clearInterval(watching));
  const { text, error } = await openShell().run('echo first; head -c 1000000000 /dev/zero; echo last; exit 7');
  expect([text, error]).toEqual(['first\n\n[999970011 bytes dropped]\nlast\n[exit code 7]', true]);
  expect(Math.max(peak, process.memoryUsage.rss()) - before).toBeLessThan(250_000_000);
});

test('a timeout kills all that the command started, and nothing that an earlier one did', async () => {
  const { run, close } = openShell();
  const earlier = pidsIn(await run(`sleep 500 & echo $!; ${DAEMON}`));
  // Tried again if a busy machine had not started both children in time.
  const stubborn = await eventually(async () => {
    const result = await run(`trap '' TERM; sleep 500 & echo $!; set -m; sleep 500 & echo $!; wait`, 1);
    return pidsIn(result).length === 2 && result;
  });
  expect(stubborn).toMatchObject({ error: true, text: expect.stringContaining('timed out after 1 s') });
  await eventually(() => !pidsIn(stubborn).some(isAlive));
  expect(earlier.map(isAlive)).toEqual([true, true]);
  await close();
  await eventually(() => !earlier.some(isAlive));
});

test('a command that ends its own shell, or closes its output, still gets an answer', async () => {
  const { run } = openShell();
  expect((await run('echo going; kill -9 0')).text).toMatch(/\[killed\]$/);
  expect((await run('exec >/dev/null 2>&1; exit 3')).text).toBe('[exit code 3]');
  expect((await run('echo "unclosed')).text).toMatch(/unexpected EOF[\s\S]*\[exit code 2\]/);
  expect((await run('cat <<END >/dev/stderr\nhere\nEND')).text).toBe('here\n[exit code 0]');
});

test('a coder’s command has nobody to wait for, and its background child lives until the hand-in', async () => {
  const commands = [
    'cat; read -r line || echo closed; test -t 1 || echo no terminal; : </dev/tty',
    'git -p log --format=%s',
    'cd "$TMPDIR" && git init -q && git -c user.name=a -c user.email=a@b.invalid commit --allow-empty',
    'printf "protocol=https\\nhost=localhost\\n" | git credential fill',
    'mkfifo "$TMPDIR/pulse"; while :; do echo alive > "$TMPDIR/pulse"; done & echo started',
    'head -1 "$TMPDIR/pulse"',
  ];
  // Opened for writing too, the pipe gives the reader nothing unless that child is still there.
  const listen = 'test -p "$TMPDIR/pulse" && ! read -t 1 -r line <> "$TMPDIR/pulse" && echo silent';
  const junior = ({ step }) => [
    (step === 1 ? commands : [listen]).map((one) => bash(one)),
    write(`${step}`, ''),
    handIn(),
  ];
  const mission = site.mission({ crew: { orchestrator: () => [planOf('Start it', 'Listen')], junior } });
  const status = await mission.run();
  expect(
    mission
      .of('junior')[0]
      .results.slice(0, 6)
      .map(({ text }) => text),
  ).toEqual([
    expect.stringMatching(/^closed\nno terminal\n.*\/dev\/tty/),
    'Begin\n[exit code 0]',
    expect.stringContaining('problem with the editor'),
    expect.stringContaining('terminal prompts disabled'),
    'started\n[exit code 0]',
    'alive\n[exit code 0]',
  ]);
  expect([status.state, mission.of('junior')[1].results[0].text]).toEqual(['done', 'silent\n[exit code 0]']);
});
