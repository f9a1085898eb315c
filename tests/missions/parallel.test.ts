import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { approve, ask, bash, gate, graphOf, handIn, reject, write } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = commonSite();
const LEFT_AND_RIGHT = () => [graphOf({ Left: [], Right: [] })];

/** The left step is coded and lands while the right one is with the role `during`. */
function rightLandsSecond({ during = 'reviewer', ...options }) {
  const [rightWaits, leftLanded] = [gate(), gate()];
  const fault = ({ role, call }) => {
    if (role === 'writer') leftLanded.open();
    if (role === 'junior' && call.step === 1) return rightWaits.opened;
    if (role !== during || call.step !== 2) return undefined;
    rightWaits.open();
    return leftLanded.opened;
  };
  return site.mission({ ...options, fault, crew: { orchestrator: LEFT_AND_RIGHT, ...options.crew } });
}

test('independent steps work apart, on one set-up, and land as a line with the criteria checked last', async () => {
  const setup = 'mkdir deps && date +%N > deps/stamp && echo "cat $PWD/mine" > deps/run && ln -s "$PWD/mine" deps/link';
  const junior = ({ step }) => [
    [write('mine', `tree ${step}\n`), write(`${step}.txt`, 'x')],
    bash(
      'cat deps/stamp; sh deps/run; cat deps/link; ls *.txt ../repo*/*.txt | wc -l; git log --format=%s; rm mine; echo own >> deps/stamp',
    ),
    handIn(),
  ];
  const mission = rightLandsSecond({ crew: { junior } });
  const status = await mission.run('--setup', setup, '--test', 'ls *.txt; true');
  const seen = [1, 2].map((step) => mission.of('junior').find((call) => call.step === step).results[2].text);
  const [stamp] = seen[0].split('\n');
  expect(seen).toEqual([1, 2].map((step) => `${stamp}\ntree ${step}\ntree ${step}\n2\nBegin\n[exit code 0]`));

  expect(mission.git('log', '--format=%s', mission.branch)).toBe('Right\nLeft\nBegin');
  expect(mission.tree()).toEqual(['1.txt', '2.txt', 'README.md']);
  const asLast = mission.of('reviewer').filter(({ brief }) => brief.includes('This is the last step'));
  expect(asLast.map(({ step, brief }) => [step, brief.includes('1.txt\n2.txt')])).toEqual([[2, true]]);
  expect(status).toMatchObject({ state: 'done', workspace: null, steps: [{ rounds: 1 }, { rounds: 1, needs: [] }] });
  expect(status.costUsd).toBeCloseTo(mission.billed, 6);
});

test('a conflict is a further round of the step that lands second, and its markers never pass', async () => {
  const rounds = { 1: write('list', 'right\n'), 2: bash('cat list; touch other'), 3: write('list', 'left\nright\n') };
  const junior = ({ step, round }) => [step === 1 ? write('list', 'left\n') : rounds[round], handIn()];
  const mission = rightLandsSecond({ during: 'junior', files: { list: 'base\n' }, crew: { junior } });
  const { state, steps } = await mission.run();
  expect([state, steps.map(({ rounds }) => rounds)]).toEqual(['done', [1, 3]]);
  const [second, third] = mission.of('junior').slice(-2);
  expect(second.brief).toMatch(/These files conflict.*\n- list/);
  expect(second.results[0].text).toMatch(/^<{7} .*\nleft\n={7}\nright\n>{7}/);
  expect(third.brief).toMatch(/Round 2.*2\.conflict \(critical\)/s);
  expect(mission.of('reviewer').filter(({ step }) => step === 2)).toHaveLength(3);
  expect([mission.file('list'), mission.git('rev-list', '--merges', mission.branch)]).toEqual(['left\nright\n', '']);
});

test('a failure that appears only on the merged tree is a further round', async () => {
  const junior = ({ step, round }) => [round === 1 ? write(`${step}.lock`, '') : bash('mv 2.lock 2.txt'), handIn()];
  const mission = rightLandsSecond({ crew: { junior } });
  const status = await mission.run('--test', 'test ! -e 1.lock -o ! -e 2.lock || { echo Two locks; false; }');
  expect(status).toMatchObject({ state: 'done', tests: 'passing', steps: [{ rounds: 1 }, { rounds: 2 }] });
  expect(mission.of('junior').at(-1).brief).toMatch(/fails now that it is merged.*Two locks/s);
  expect(mission.tree()).toEqual(['1.lock', '2.txt', 'README.md']);
});

test('what lands while a step is coded is merged in first, so that the step is checked and reviewed once', async () => {
  const mission = rightLandsSecond({ during: 'junior', crew: {} });
  expect((await mission.run('--test', 'ls')).state).toBe('done');
  const [review, ...more] = mission.of('reviewer').filter(({ step }) => step === 2);
  expect(review.brief).toMatch(/whole step\n\n1 file.*step-1.txt\nstep-2.txt.*now merged.*This is the last step/s);
  expect([more, mission.tree()]).toEqual([[], ['README.md', 'step-1.txt', 'step-2.txt']]);
});

test('blocked steps stop only those that need them, and each question can be seen and answered', async () => {
  const mission = site.mission({
    crew: {
      orchestrator: () => [graphOf({ One: [], Two: [], Free: [], After: [1] })],
      senior: ({ step }) => [ask(`About ${step}?`), handIn()],
      reviewer: ({ step, round }) => [step < 3 && round < 4 ? reject('No') : approve()],
    },
  });
  const blocked = await mission.run();
  expect([blocked.exitCode, blocked.steps.map(({ state }) => state)]).toEqual([
    3,
    ['running', 'running', 'done', 'pending'],
  ]);
  expect(Object.keys(blocked.steps[0]).filter((key) => ['tree', 'base', 'clone'].includes(key))).toEqual([]);
  const [first, second] = blocked.questions;
  expect([blocked.question, [first.step, second.step].sort()]).toEqual([first, [1, 2]]);
  expect((await site.bishop('status', mission.id)).stdout).toContain(
    `bishop answer ${mission.id} --question ${second.id} "`,
  );

  expect((await mission.answer('--question', second.id, 'Second.')).questions).toEqual([first]);
  expect((await mission.answer('First.')).state).toBe('done');
  const heardBy = ({ step }) => mission.of('senior').find((call) => call.step === step).results[0].text;
  expect([heardBy(first), heardBy(second)]).toEqual(['First.', 'Second.']);
  expect(mission.tree()).toEqual(['README.md', 'step-1.txt', 'step-2.txt', 'step-3.txt', 'step-4.txt']);
});

test('one budget covers all the steps, and they share one question about it', async () => {
  const junior = ({ step }) => [
    ...Array.from({ length: 12 }, (_, i) => write(`${step}`, `${i}`.repeat(4000))),
    handIn(),
  ];
  const mission = site.mission({ crew: { orchestrator: () => [graphOf({ A: [], B: [], C: [] })], junior } });
  const blocked = await mission.run('--budget', '0.3');
  expect(blocked.questions).toMatchObject([{ reason: 'budget' }]);
  expect(blocked.costUsd).toBeCloseTo(mission.billed, 6);
  expect(mission.of('junior').length).toBeGreaterThan(0);
  expect(blocked.costUsd).toBeLessThan(0.3);
  expect((await mission.answer('--budget', '5')).state).toBe('done');
  expect((await mission.log()).match(/Blocked/g)).toHaveLength(1);
});

test('a cancelled mission keeps the work of each step, and goes on with nothing paid for twice', async () => {
  let holding = true;
  const mission = site.mission({
    crew: { orchestrator: LEFT_AND_RIGHT, junior: ({ step }) => [bash(`echo once >> ${step}.txt`), handIn()] },
    fault: ({ role, turn }) => (holding && role === 'junior' && turn === 1 ? 'hold' : undefined),
  });
  await mission.run('--detach');
  await eventually(() => mission.requests.filter(({ fault }) => fault === 'hold').length === 2);
  expect((await site.bishop('continue', mission.id)).stderr).toContain(
    'only a mission that has ended can be continued',
  );
  const { workspace } = await site.json('cancel', mission.id);
  expect(existsSync(workspace)).toBe(true);

  holding = false;
  expect(await site.json('continue', mission.id)).toMatchObject({ id: mission.id, state: 'done', cause: null });
  expect([mission.file('1.txt'), mission.file('2.txt')]).toEqual(['once\n', 'once\n']);
  const paid = mission.requests
    .filter(({ usd }) => usd)
    .map(({ call, turn }) => `${mission.calls.indexOf(call)}.${turn}`);
  expect(paid).toEqual([...new Set(paid)]);
  expect(mission.of('junior')).toHaveLength(2);
});

test('a plan whose steps need each other, or one that is not there, goes back to the orchestrator', async () => {
  const orchestrator = () => [graphOf({ A: [2], B: [1] }), graphOf({ A: [3] }), graphOf({ A: [2], B: [] })];
  const mission = site.mission({ crew: { orchestrator } });
  await mission.run();
  expect(mission.of('orchestrator')[0].results.map(({ error }) => error)).toEqual([true, true]);
  expect(mission.git('log', '--format=%s', mission.branch)).toBe('A\nB\nBegin');
});
