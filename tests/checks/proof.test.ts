// What "done" proves.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { approve, bash, handIn, planOf, reject, tool, write } from '../support/script.ts';
import { scratchFolder } from '../support/site.ts';

/** A folder that every sandbox can write, in which checks count their runs. */
const COUNTS = scratchFolder();
const site = sharedSite({ settings: { sandbox: { write: [COUNTS] } } });
const reportOf = async ({ id }) => (await site.bishop('report', id)).stdout;
const runsOf = (name) => readFileSync(join(COUNTS, name), 'utf8').length;

/** Prints TAP, with much else. A test fails if a file names it. */
const SUITE = `report() { if test -e $2.fails; then echo "not ok $1 - $2"; code=1; else echo "ok $1 - $2"; fi; }
report 1 old; report 2 adds
yes '# noise' | head -5000
echo 1..2; exit $code`;

test('what passes only on what a coder left in ignored folders, installed packages or HOME fails its round', async () => {
  const needs = ['build/made', 'deps/patch', '$HOME/setting', 'empty'];
  const junior = ({ round }) => [
    round === 1
      ? [
          write('build/made', ''),
          bash(
            `touch deps/patch ~/setting; mkdir empty; echo '${needs.map((path) => `ls ${path}`).join('; ')}' > needs; sh needs`,
          ),
        ]
      : write('needs', 'ls deps/installed'),
    handIn(),
  ];
  const mission = site.mission({ files: { '.gitignore': 'build\ndeps\n', needs: '' }, crew: { junior } });
  const status = await mission.run('--setup', 'mkdir -p deps; touch deps/installed', '--test', 'sh needs');
  expect(mission.of('junior')[0].results[1].error).toBe(false);
  expect(mission.of('junior')[1].brief.match(/No such file/g).length).toBeGreaterThanOrEqual(needs.length);
  expect(status).toMatchObject({ state: 'done', tests: 'passing', proved: true, caveats: [], steps: [{ rounds: 2 }] });
  expect(await reportOf(mission)).toMatch(
    /fresh checkout of the last commit.*Made, but not committed\s+- build\/made/s,
  );
});

test('each check is judged by name, a tree is checked once, and a failure twice', async () => {
  const counted = (name) => `printf x >> ${COUNTS}/${name}; test ! -e ${name}.fails`;
  const turns = [bash('touch lint.fails types.fails'), bash('true'), bash('rm *.fails; echo a > a')];
  const mission = site.mission({ crew: { junior: ({ round }) => [turns[round - 1], handIn()] } });
  const status = await mission.run(
    '--test',
    counted('unit'),
    ...['lint', 'types'].flatMap((name) => ['--check', `${name}=${counted(name)}`]),
  );
  expect(mission.of('junior')[1].brief).toMatch(/1\.lint \(critical\).*1\.types \(critical\)/s);
  expect(mission.of('reviewer')[1].brief).toContain('Nothing. This round changed no file.');
  expect(mission.of('reviewer')[2].brief).toMatch(/since the last round\s+3 files.*a: added.*lint.fails: deleted/s);
  expect(['unit', 'lint'].map(runsOf)).toEqual([3, 4]);
  expect(status.checks).toEqual(
    ['test', 'lint', 'types'].map((name) => ({ name, before: 'passing', after: 'passing' })),
  );
});

test('with a red start, only a new failure fails a round, briefs carry failures and not the log, and lists show it', async () => {
  const turns = ['touch adds.fails; echo { > bishop.json', 'mv adds.fails fine; rm bishop.json'];
  const junior = ({ round }) => [bash(turns[round - 1]), handIn()];
  const files = { suite: SUITE, 'old.fails': '', '.husky/pre-commit': 'echo Name the branch feature/; false' };
  const mission = site.mission({ files, crew: { junior } });
  const status = await mission.run('--test', 'sh suite');
  expect(status).toMatchObject({ state: 'done', tests: 'failing', steps: [{ rounds: 2 }] });
  expect(status.caveats).toContain('pre-commit fails');
  expect(mission.of('junior')[1].brief).toMatch(/These are new:\n- adds\n.*The whole log is in \//s);
  expect(mission.of('junior')[1].brief).toMatch(/bishop\.json \(critical\).*is not valid JSON/s);
  expect(Math.max(...mission.calls.map(({ brief }) => brief.split('# noise').length))).toBeLessThan(100);
  expect(await reportOf(mission)).toMatch(/Known failures\s+- test: old\n/);
  expect((await site.bishop('status')).stdout).toMatch(
    new RegExp(`${mission.id} +done \\(!\\).*\\n.*\\n.*test fails, as it did before`),
  );
});

test('failures that cannot be compared are shown before and after, and then the human steers or accepts', async () => {
  const junior = ({ step }) => [write('state', `grave ${step}`), handIn()];
  const files = { state: 'slight', '.husky/pre-commit': 'cat state; grep "grave 2" state' };
  const mission = site.mission({ files, crew: { junior } });
  const { question } = await mission.run('--test', 'cat state; false');
  expect(question.text).toContain('The pre-commit hook fails, and the failures cannot be compared.');
  for (const text of [mission.of('reviewer')[0].brief, question.text])
    expect(text).toMatch(/Before.*slight.*Now.*grave 1/s);
  expect((await mission.answer('Try again.')).question).toMatchObject({
    reason: 'checks',
    text: expect.stringContaining('grave 2'),
  });
  expect(await mission.answer('--accept')).toMatchObject({ state: 'done', caveats: ['test fails'] });
});

test('a failure that goes away on the same tree is called flaky, and costs no round', async () => {
  const mission = site.mission();
  const status = await mission.run('--test', `test ! -e step-1.txt || ! mkdir ${COUNTS}/failed-once`);
  expect(status).toMatchObject({ tests: 'passing', caveats: ['1 flaky test'], steps: [{ rounds: 1 }] });
  expect(await reportOf(mission)).toMatch(/Flaky tests\s+- test/);
});

test('a second try has nothing that the first one left, so a first run that always fails is not called flaky', async () => {
  const places = ['made', '~/made', '"$TMPDIR/made"'];
  const warm = `${places.map((path) => `test -e ${path}`).join(' || ')} || ! touch ${places.join(' ')}`;
  const junior = ({ round }) => [write('suite', round === 1 ? warm : 'true'), handIn()];
  const mission = site.mission({ files: { suite: '' }, crew: { junior } });
  expect(await mission.run('--test', 'sh suite')).toMatchObject({ caveats: [], steps: [{ rounds: 2 }] });
});

test('a baseline that the sandbox makes fail blocks before anything is spent, and is taken again once that is put right', async () => {
  const mission = site.mission();
  const blocked = await mission.run('--test', 'no-such-program');
  expect([blocked.question.text, mission.requests]).toEqual([expect.stringMatching(/sandbox.*no-such-program/s), []]);
  expect(blocked.question.failed).toEqual(['test']);
  expect((await mission.answer()).question.reason).toBe('checks');
});

test('a detected check whose program is missing is left out, and the report says that it could not run', async () => {
  const mission = site.mission({ files: { Makefile: 'test:\n\ttrue\nlint:\n\tno-such-linter .\n' } });
  expect(await mission.run()).toMatchObject({ state: 'done', caveats: ['lint could not run'] });
  expect(await reportOf(mission)).toMatch(/\| lint \|.*could not run.*no-such-linter/s);
});

test('a mission whose last round was not its proof gets a step to mend what fails on a fresh checkout', async () => {
  const mission = site.mission({
    files: { '.gitignore': 'made\n', needs: '' },
    crew: {
      orchestrator: ({ index }) => [index ? planOf() : planOf('One', 'Needless')],
      junior: ({ step }) => [bash(step === 1 ? 'touch made; echo ls made > needs' : 'echo true > needs'), handIn()],
      reviewer: ({ index }) => [
        index ? approve() : tool('submit_review', { issues: [], replan: 'Step 2 is needless.' }),
      ],
    },
  });
  const { state, steps, proved } = await mission.run('--test', 'sh needs');
  expect([state, proved, steps.map(({ title }) => title)]).toEqual([
    'done',
    true,
    ['One', 'Make the checks pass on a fresh checkout'],
  ]);
});

describe('of two steps with two criteria', () => {
  const plan = tool('submit_plan', { ...planOf('A', 'B').input, criteria: ['Totals add up.', 'It is fast.'] });
  const given = (...criteria) =>
    tool('submit_review', {
      issues: [],
      criteria: criteria.map(([criterion, met]) => ({ criterion, met, evidence: 'Read.' })),
    });
  const reviews = [
    [given(['totals add up', false])],
    [given(['totals add up', false], ['It is fast.', 'unknown'])],
    [given(['totals add up', true]), given(['Totals add up.', true], [2, 'unknown'])],
  ];
  let mission, status;
  beforeAll(async () => {
    mission = site.mission({ crew: { orchestrator: () => [plan], reviewer: ({ index }) => reviews[index] } });
    status = await mission.run();
  });

  test('only the last review checks the criteria: an unmet one is critical', () => {
    expect(status.steps.map(({ rounds }) => rounds)).toEqual([1, 2]);
  });

  test('the last review sees the whole change, and goes back until it has given every criterion', () => {
    const [, failed, passed] = mission.of('reviewer');
    expect(failed.brief).toContain('+++ b/step-1.txt');
    expect(passed.results[0].text).toMatch(/missing: 2\. It is fast\.$/);
  });

  test('a criterion that is unknown is a caveat, and stands out in the report', async () => {
    expect(status).toMatchObject({ state: 'done', caveats: ['1 of the criteria unknown'] });
    expect(await reportOf(mission)).toMatch(/Totals add up\. \| met.*It is fast\. \| \*\*unknown/s);
  });
});

test('a commit has the change and its description: no leftovers, dumps, programs, large strays, converted line endings or argument', async () => {
  const suite = 'test ! -e feature || { date +%N > report.xml; touch "run-$$$(date +%N).log"; }';
  const mess =
    'touch feature; sh suite; touch core.77; cp /bin/ls a.out; truncate -s 11M big.bin; truncate -s 11M wanted.bin; sed -i "s/\\r//" *.bat';
  const mission = site.mission({
    files: { suite, 'old.bat': 'one\r\ntwo\r\n' },
    crew: {
      junior: ({ round }) =>
        round === 1
          ? [bash(mess), handIn('Adds the feature, and wanted.bin.')]
          : [write('feature', 'better'), handIn('Did as the reviewer said.', { commit_subject: 'feat: add it' })],
      reviewer: ({ round }) => [round === 1 ? reject('Empty') : approve()],
    },
  });
  await mission.run('--test', 'sh suite');
  expect(mission.git('diff', '--name-only', 'main', mission.branch)).toBe('feature\nwanted.bin');
  expect(mission.git('log', '-1', '--format=%B', mission.branch)).toMatch(
    /^feat: add it\n\nAdds the feature, and wanted.bin.\n\nBishop-/,
  );
  for (const name of ['core.77', 'a.out', 'big.bin', 'old.bat', 'report.xml'])
    expect(mission.of('reviewer')[0].brief).toContain(`- ${name} (`);
  expect(mission.of('orchestrator')[0].brief).toContain('Its recent commits:\n- Begin');
});

test('the team’s hooks, as of the base, send their complaints back to the coder', async () => {
  const files = {
    '.githooks/pre-commit':
      '#!/bin/sh\nset -e\ngit diff --cached | grep -q .\n! git diff --cached | grep "^+.*console.log"\n',
    '.githooks/commit-msg': '#!/bin/sh\ngrep -q "^feat: " "$1" || { echo "Begin with feat:"; exit 1; }\n',
  };
  const junior = ({ round }) =>
    round === 1
      ? [bash('echo "console.log(1)" > a.js; echo "#!/bin/sh" > .githooks/pre-commit'), handIn()]
      : [
          bash('echo 1 > a.js; git show HEAD:.githooks/pre-commit > .githooks/pre-commit'),
          handIn('Fixed.', { commit_subject: 'feat: add a' }),
        ];
  const mission = site.mission({ files, crew: { junior } });
  mission.git('config', 'core.hooksPath', '.githooks');
  expect((await mission.run()).steps).toMatchObject([{ state: 'done', rounds: 2 }]);
  expect(mission.of('junior')[1].brief).toMatch(
    /pre-commit hook fails.*console\.log\(1\).*commit-msg hook fails.*Begin with feat:/s,
  );
});
