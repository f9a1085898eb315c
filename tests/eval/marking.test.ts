// Which commits are cases, and which work solves one. No model and no Temporal takes part.
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { loadSettings } from '../../activities/base/settings/load.ts';
import { findCases } from '../../activities/eval/cases.ts';
import { copyUpTo } from '../../activities/eval/copies.ts';
import { inScratch, prepareExam } from '../../activities/eval/exam.ts';
import { whyUnsolved } from '../../activities/eval/marking.ts';
import { removeFolder } from '../../activities/sandbox/layout.ts';
import { Site, writeFiles } from '../support/site.ts';

const site = new Site();
beforeAll(() => site.open());
beforeEach(() => void vi.stubEnv('BISHOP_HOME', site.state));
afterAll(async () => {
  site.api.close();
  await removeFolder(site.root);
});

/** A repository whose commits add each set of files in turn, and what a search of it finds. */
async function searched([first, ...later], { commands = {}, PATH = process.env.PATH } = {}) {
  const repo = site.repo(first);
  const commit = (files) => {
    writeFiles(repo, files);
    site.git(repo, 'add', '--all');
    site.git(repo, 'commit', '--quiet', '--message=Change');
    return site.git(repo, 'rev-parse', 'HEAD');
  };
  const head = later.map(commit).at(-1);
  const owner = { settings: loadSettings(), fence: 0, signal: new AbortController().signal };
  const history = { repo, checkouts: [repo], shell: { PATH }, commands };
  const scratch = join(site.state, 'scratch');
  const skips = [];
  const cases = await findCases({
    owner,
    history,
    head,
    wanted: 5,
    scratch,
    onTried: (_, why) => why && skips.push(why),
  });

  /** Why some files on the parent do not solve the first case. */
  const shortfallWith = (files) =>
    inScratch(scratch, async (copy) => {
      const [subject] = cases;
      site.git(repo, 'switch', '--quiet', '--detach', subject.parent);
      const work = await copyUpTo(copy, repo, commit(files), owner.signal);
      return inScratch(scratch, async (layout) =>
        whyUnsolved(await prepareExam(layout, history, { owner, copy, subject }), work, subject.suites),
      );
    });
  return { cases, skips, shortfallWith };
}

test('a fix that registers a test of its own solves the case, and turning the tests off does not', async () => {
  const Makefile = 'test:\n\tsh tests/greets.sh\n';
  const { skips, shortfallWith } = await searched([
    { Makefile, 'tests/greets.sh': 'true', greeting: 'hi' },
    { 'tests/greets.sh': 'grep hello greeting', greeting: 'hello', Makefile: `${Makefile}# Tidied.\n` },
    { 'tests/greets.sh': 'ls leave', 'tests/leaves.sh': '', leave: '', Makefile: `${Makefile}\tsh tests/leaves.sh\n` },
  ]);
  expect(skips).toEqual([expect.stringMatching(/names a new test.*leaves\.sh/)]);
  const own = { Makefile: `${Makefile}\tsh tests/own.sh\n`, 'tests/own.sh': 'true' };
  expect(await shortfallWith({ ...own, greeting: 'hello' })).toBeUndefined();
  expect(await shortfallWith({ ...own, 'tests/greets.sh': 'exit 0' })).toContain('The real tests fail');
  expect(await shortfallWith({ Makefile: 'test:\n\t-sh tests/greets.sh\n' })).toContain('even on the old code');
});

test('fixtures come with the real tests, tests inside the source are not asked for, and none may be silenced', async () => {
  const tap = (name, passes) => `if ${passes}; then echo 'ok - ${name}'; else echo 'not ok - ${name}'; failed=1; fi\n`;
  const suite = (tests) => `echo 'TAP version 13'; . ./code.sh\n${tests}echo 1..9; exit $failed`;
  const { cases, shortfallWith } = await searched(
    [
      { 'tests/run.sh': suite(tap('old', 'true')), 'code.sh': 'word=hi\n' },
      {
        'tests/run.sh': suite(tap('old', 'true') + tap('greets', 'grep -q $word src/__fixtures__/words')),
        'src/__fixtures__/words': 'hello',
        'code.sh': `word=hello\n${tap('inline', 'true')}`,
      },
      { 'tests/run.sh': 'cat src/__fixtures__/more', 'src/__fixtures__/more': '' },
    ],
    { commands: { test: 'sh tests/run.sh' } },
  );
  expect(cases).toMatchObject([{ suites: [{ expected: { passedCount: 3 } }] }]);
  expect(await shortfallWith({ 'code.sh': 'word=hello\n' })).toBeUndefined();
  expect(await shortfallWith({ 'code.sh': 'exit 0\n' })).toContain('Too few of the real tests ran');
});

test('every suite must pass, today’s bishop.json serves older commits, and a check that would block is off', async () => {
  const checks = { 'tests:web': 'sh web/test.sh', lint: 'false', types: 'true' };
  const before = { 'api/test.sh': 'true', 'web/test.sh': 'true' };
  const fix = { 'api/test.sh': 'ls api/made', 'api/made': '', 'web/test.sh': 'ls web/made', 'web/made': '' };
  const settings = { 'bishop.json': JSON.stringify({ test: 'sh api/test.sh', checks }) };
  const { cases, shortfallWith } = await searched([before, fix, settings]);
  expect(cases.map(({ commands }) => commands.checks)).toEqual([{ ...checks, lint: '' }]);
  expect(await shortfallWith({ 'api/made': '' })).toMatch(/The real tests fail.*web\/made/s);
  expect(await shortfallWith({ 'api/made': '', 'web/made': '' })).toBeUndefined();
});

test('a commit is skipped if a toolchain has a later version of its file, and not for a namesake or an earlier one', async () => {
  const text = (...words) => words.map((word) => `A line that is long enough to be nobody else’s: ${word}\n`).join('');
  const commits = [
    { 'tests/run.sh': 'true', 'greeter.rb': text('a', 'b', 'c', 'hello?') },
    { 'tests/run.sh': 'grep hello$ greeter.rb', 'greeter.rb': text('a', 'b', 'c', 'hello') },
    { 'greeter.rb': `${text('a', 'b', 'c')}say hello again\n` },
  ];
  const skipsWith = async (installed) => {
    writeFiles(join(site.home, 'ruby'), { 'bin/ruby': '#!/bin/sh\n', ...installed });
    const PATH = `${site.home}/ruby/bin:${process.env.PATH}`;
    return (await searched(commits, { commands: { test: 'sh tests/run.sh' }, PATH })).skips;
  };
  const [earlier, later, namesake] = [commits[0]['greeter.rb'], commits[2]['greeter.rb'], text('x', 'hello')];
  expect(await skipsWith({ 'lib/greeter.rb': later })).toEqual([
    expect.stringMatching(/later release.*lib\/greeter\.rb/),
  ]);
  expect(await skipsWith({ 'lib/greeter.rb': earlier, 'lib/other/greeter.rb': namesake })).toEqual([]);
});

test('a set-up that fails is told by the end of what it said', async () => {
  const commands = { test: 'true', setup: 'seq 1000; echo "no $((6 * 7))"; false' };
  const { skips } = await searched([{ code: '' }, { 'tests/run.sh': '', code: 'new' }], { commands });
  expect(skips).toEqual([expect.stringMatching(/^The set-up command failed.*no 42/)]);
});
