import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { linuxTest } from '../support/platform.ts';
import { processesIn } from '../support/processes.ts';
import { writeFiles } from '../support/site.ts';

const site = sharedSite();

test('doctor shows what it found, with the repository’s detected commands', async () => {
  const repo = site.repo({ 'package.json': '{ "scripts": { "test": "true" } }', 'package-lock.json': '{}' });
  const { ok, checks, exitCode } = await site.json('doctor', '--repo', repo);
  expect([ok, exitCode]).toEqual([true, 0]);
  expect(checks.map(({ name }) => name)).toEqual([
    'settings',
    'git',
    'repository',
    'key and models',
    'sandbox',
    'set-up and checks',
    'record',
    'Temporal',
    'background',
  ]);
  expect(checks[2].detail).toMatch(/Set-up: npm ci\nTests: +npm test/);
  expect(checks[5].detail).toBe('Set-up passed.\ntest passed.');
});

test('doctor is not green where set-up or a check fails', async () => {
  for (const command of ['setup', 'test']) {
    const repo = site.repo({ 'bishop.json': JSON.stringify({ [command]: 'echo $((6 * 7)); false' }) });
    const { checks, exitCode } = await site.json('doctor', '--repo', repo);
    expect([exitCode, checks[5].ok, checks[5].detail]).toEqual([1, false, expect.stringContaining('42')]);
  }
});

const FAULTS = [
  ['key and models', /refused the key.*\n.*ANTHROPIC_API_KEY/, { env: { ANTHROPIC_API_KEY: 'wrong' } }],
  [
    'key and models',
    /no model claude-gone.*"roles"/,
    {
      settings: {
        roles: { writer: { model: 'claude-gone' } },
        prices: { 'claude-gone': { input: 1, output: 1, cacheRead: 1 } },
      },
    },
  ],
  ['settings', /config\.json.*"limts"/, { settings: { limts: {} } }],
  ['git', /Install git 2\.32/, { programs: { git: '#!/bin/sh\necho git version 2.20.1\n' } }],
  ['record', /postgres:\/\//, { env: { BISHOP_DATABASE_URL: 'mysql://localhost' } }],
];

test.each(FAULTS)('doctor and run both name a fault in: %s (%s)', expectBothToName);

linuxTest('doctor and run both name the cause and the fix of a sandbox that cannot start, and pay no model', () =>
  expectBothToName('sandbox', /uid map: Permission denied[\s\S]*user namespaces[\s\S]*"enabled": false/, {
    programs: { bwrap: '#!/bin/sh\necho "setting up uid map: Permission denied" >&2; exit 1\n' },
  }),
);

async function expectBothToName(name, fix, { env = {}, settings = {}, programs }) {
  const bin = join(site.root, `bin-${name}`);
  if (programs) writeFiles(bin, programs);
  const broken = { ...env, PATH: `${bin}:${site.env.PATH}` };
  site.configure(settings);
  const { goal, repo, requests } = site.mission();

  const doctor = await site.bishopWith(broken, 'doctor', '--json');
  const run = await site.bishopWith(broken, 'run', goal, '--repo', repo);
  expect(JSON.parse(doctor.stdout).checks.filter(({ ok }) => !ok)).toEqual([
    { name, ok: false, detail: expect.stringMatching(fix) },
  ]);
  expect([doctor.exitCode, run.exitCode, run.stderr]).toEqual([1, 2, expect.stringMatching(fix)]);
  expect(requests).toEqual([]);
}

test('bad input exits 2 with a message, and with --json still prints one JSON value', async () => {
  site.configure({});
  const repo = site.repo();
  writeFiles(site.root, { 'huge.md': 'x'.repeat(200_001) });
  const cases = [
    [['run', '--repo', repo], /Say what to do/],
    [['run', ' ', '--repo', repo], /goal is empty/],
    [['run', '--file', 'huge.md', '--repo', repo], /longer than 200000/],
    [['run', '--file', 'missing.md', '--repo', repo], /cannot be read/],
    [['run', 'Goal', '--repo', repo, '--budget', '-1'], /amount in dollars/],
    [['run', 'Goal'], /git repository/],
    [['watch', 'nothing'], /no mission nothing/],
    [['answer', 'Yes'], /No mission is blocked/],
    [['frobnicate'], /unknown command/],
  ];
  for (const [args, why] of cases) {
    const { exitCode, stdout, stderr } = await site.bishop(...args, '--json');
    expect([exitCode, stderr, JSON.parse(stdout).error], args.join(' ')).toEqual([
      2,
      expect.stringMatching(why),
      expect.stringMatching(why),
    ]);
  }
  expect(processesIn(site.state)).toEqual([]);
});
