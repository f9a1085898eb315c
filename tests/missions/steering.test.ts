import { expect, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { ask, gate, planOf } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = commonSite();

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
  const steered = gate();
  const mission = site.mission({
    crew: { orchestrator },
    fault: ({ role }) => (role === 'junior' ? steered.opened : undefined),
  });
  await mission.run('--detach');
  await eventually(() => mission.of('junior').length);
  await site.json('steer', 'Change of plan.');
  steered.open();

  expect((await mission.rest()).steps.map(({ title }) => title)).toEqual(['Kept', 'New']);
  expect(mission.order).toEqual(['orchestrator', 'junior', 'reviewer', 'orchestrator', 'junior', 'reviewer']);
  expect(mission.of('orchestrator')[1].brief).toContain('Change of plan.');
  expect(mission.of('reviewer')[1].brief).toContain('This is the last step');
  expect(mission.git('log', '--format=%s', `main..${mission.branch}`)).toBe('New\nKept');
  expect((await site.bishop('steer', mission.id, 'Too late')).exitCode).toBe(2);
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
