import { expect, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { ask, gate, planOf } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = sharedSite({ settings: { concurrency: 1 } });

function pausedAt(matches, crew) {
  const pause = gate();
  const mission = site.mission({ crew, fault: (request) => (matches(request) ? pause.opened : undefined) });
  return Object.assign(mission, { goOn: pause.open, paused: () => eventually(() => mission.requests.some(matches)) });
}

test('a plan under review starts when it is accepted, and goes back to the orchestrator with text', async () => {
  const mission = site.mission({
    crew: { orchestrator: ({ index }) => [index ? planOf('Smaller') : planOf('Big', 'Bigger')] },
  });
  expect((await mission.run('--review-plan')).question).toMatchObject({
    reason: 'plan',
    text: expect.stringContaining('Carry out: Bigger'),
  });
  expect((await site.bishop('status', mission.id)).stdout).toContain('blocked, with a plan to approve');
  expect((await site.bishop('answer')).stderr).toContain('needs guidance or an acceptance');

  expect((await mission.answer('Too much.')).question.text).toContain('Smaller');
  expect(mission.of('orchestrator')[1].brief).toMatch(/Bigger[\s\S]*About the plan: Too much/);
  expect(mission.order).toEqual(['orchestrator', 'orchestrator']);

  await site.json('answer', '--accept');
  expect(await mission.rest()).toMatchObject({ state: 'done', steps: [{ title: 'Smaller' }] });
});

test('a steer revises the remaining steps at the next boundary, and accepted steps stay', async () => {
  const orchestrator = ({ index }) => [index ? planOf('New') : planOf('Kept', 'Dropped', 'Dropped too')];
  const mission = pausedAt(({ role, call }) => role === 'junior' && call.step === 1, { orchestrator });
  await mission.run('--detach');
  await mission.paused();
  await site.json('steer', 'Change of plan.');
  mission.goOn();

  expect((await mission.rest()).steps.map(({ title }) => title)).toEqual(['Kept', 'New']);
  expect(mission.order).toEqual(['orchestrator', 'junior', 'reviewer', 'orchestrator', 'junior', 'reviewer']);
  expect(mission.of('orchestrator')[1].brief).toContain('Change of plan.');
  expect(mission.of('reviewer')[1].brief).toContain('This is the last step');
  expect(mission.git('log', '--format=%s', `main..${mission.branch}`)).toBe('New\nKept');
  expect((await site.bishop('steer', mission.id, 'Too late')).exitCode).toBe(2);
});

test('missions past the concurrency queue visibly, and a blocked one takes no room and is listed first', async () => {
  const blocked = site.mission();
  await blocked.run('--review-plan');
  const working = pausedAt(({ role }) => role === 'junior');
  await working.run('--detach');
  await working.paused();
  const waiting = site.mission();
  await waiting.run('--detach');

  const listed = (await site.json('status')).slice(0, 3).map(({ id, state }) => [id, state]);
  expect(listed).toEqual([
    [blocked.id, 'blocked'],
    [working.id, 'running'],
    [waiting.id, 'queued'],
  ]);
  expect((await site.bishop('cancel')).stderr).toContain('Name the mission');
  expect(waiting.requests).toEqual([]);
  working.goOn();
  expect((await waiting.rest()).state).toBe('done');
});

test('a steer is heard while the orchestrator is blocked, and can stop a mission at its limit on steps', async () => {
  const orchestrator = ({ index }) => (index ? [planOf()] : [ask('Which?'), planOf('One', 'Two')]);
  const mission = site.mission({ files: { 'bishop.json': '{ "limits": { "steps": 1 } }' }, crew: { orchestrator } });
  await mission.run();
  await site.json('steer', mission.id, 'Do it in two.');
  expect((await mission.rest()).question.reason).toBe('limit');
  expect(mission.of('orchestrator').map(({ results }) => results[0].text)).toEqual(['Do it in two.']);
  await site.json('steer', mission.id, 'Stop here.');
  expect(await mission.rest()).toMatchObject({ state: 'done', steps: [{ title: 'One' }] });
  expect(mission.of('junior')).toHaveLength(1);
});
