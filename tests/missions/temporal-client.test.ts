// Driving missions with nothing but Temporal's own client.
import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { answerSignal, answerUpdate, statusQuery, steerSignal } from '../../workflows/messages.ts';
import { commonSite } from '../support/fixtures.ts';
import { approve, ask, gate, handIn, planOf, reject, tool, write } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = commonSite();
let client;
beforeAll(async () => {
  client = new Client({ connection: await Connection.connect({ address: (await site.json('up')).address }) });
});
afterAll(() => client.connection.close());

const start = (workflowId, ...args) => client.workflow.start('mission', { workflowId, taskQueue: 'bishop', args });
const failureOf = async (id, ...args) =>
  (await start(id, ...args)).result().then(
    () => 'It did not fail.',
    ({ cause }) => cause.message,
  );
const question = (handle) => eventually(async () => (await handle.query(statusQuery)).question);

test('a goal and a repository start a mission, a query shows it, and a plain string answers it', async () => {
  const { goal, repo } = site.mission({ crew: { orchestrator: () => [ask('Which currency?'), planOf('Only')] } });
  const handle = await start('by-hand', { goal, repo });
  await question(handle);
  expect(await handle.query(statusQuery)).toMatchObject({
    id: 'by-hand',
    state: 'blocked',
    question: { reason: 'question', text: 'Bishop asks: Which currency?' },
  });
  const query = `BishopState = 'blocked' AND BishopRepository = '${repo}'`;
  await eventually(async () => (await client.workflow.count(query)).count === 1);

  await handle.signal(answerSignal, 'Euros.');
  const { costUsd, waivers, caveats, ...result } = await handle.result();
  const steps = [{ id: 1, needs: [], title: 'Only', state: 'done', rounds: 1, escalated: false }];
  expect(result).toEqual({
    id: 'by-hand',
    state: 'done',
    branch: 'bishop/by-hand',
    tests: 'none',
    steps,
    question: null,
    questions: [],
  });
  expect(await site.json('status', 'by-hand')).toMatchObject({ ...result, costUsd });

  expect(await failureOf('by-hand', { goal, repo })).toContain('has been used');
  expect((await site.json('status', 'by-hand')).state).toBe('done');
});

test('bad input fails the workflow with a message that names the fault', async () => {
  const { goal, repo, requests } = site.mission();
  site.git(repo, 'branch', 'bishop/taken');
  const cases = [
    ['no-input', [], /expected \{ goal, repo \}/],
    ['blank-goal', [{ goal: ' ', repo }], /goal is empty/],
    ['misspelt', [{ goal, repo, budget: 5 }], /"budget"/],
    ['../escape', [{ goal, repo }], /mission id/],
    ['ends.lock', [{ goal, repo }], /mission id/],
    ['relative', [{ goal, repo: 'sample' }], /absolute path/],
    ['nowhere', [{ goal, repo: `${repo}-not` }], /has the folder/],
    ['no-base', [{ goal, repo, base: 'v9' }], /no commit named v9/],
    ['taken', [{ goal, repo }], /bishop\/taken already exists/],
  ];
  expect(await Promise.all(cases.map(([id, args]) => failureOf(id, ...args)))).toEqual(
    cases.map(([, , why]) => expect.stringMatching(why)),
  );
  expect(requests).toEqual([]);
  expect(await site.json('status', 'no-base')).toMatchObject({ state: 'failed', refused: true });
});

test('an answer that is malformed, names another question or meets none is recorded and ignored', async () => {
  const early = gate();
  const mission = site.mission({
    crew: { orchestrator: () => [() => early.opened.then(() => ask('Which?')), planOf('Only')] },
  });
  const handle = await start('ignoring', { goal: mission.goal, repo: mission.repo });
  await handle.signal(answerSignal, 'Too early');
  early.open();
  const { id } = await question(handle);
  for (const signal of [42, { txt: 'Misspelt' }, { text: 'Stale', questionId: 'q0' }, { accept: true }])
    await handle.signal(answerSignal, signal);
  await handle.signal(steerSignal, { not: 'text' });
  await handle.signal(answerSignal, { text: 'This one', questionId: id });
  await handle.result();

  expect(mission.of('orchestrator').map(({ results }) => results[0].text)).toEqual(['This one']);
  expect((await site.json('log', 'ignoring')).filter(({ kind }) => kind === 'ignored')).toHaveLength(6);
  expect(JSON.stringify(mission.requests.map(({ body }) => body))).not.toMatch(/Too early|Stale|Misspelt/);
});

test('a mission that is terminated in Temporal stops spending and does not show as running', async () => {
  const mission = site.mission({ fault: ({ role }) => (role === 'junior' ? 'hold' : undefined) });
  await mission.run('--detach');
  const held = await mission.held();
  await client.workflow.getHandle(mission.id).terminate();
  expect(await mission.rest()).toMatchObject({ state: 'cancelled', cause: expect.stringContaining('terminated') });
  await held.closed;
});

test('nothing large enters a history, whatever a model or a user writes', async () => {
  // Each is by itself more bytes than the history may have.
  const large = (mark, size = 60_000) => `${mark} ${'é '.repeat(size / 2)}${mark}-end`;
  const plan = tool('submit_plan', {
    criteria: [large('c')],
    steps: [{ title: large('t'), instructions: large('i', 150_000) }],
  });
  const mission = site.mission({
    crew: {
      orchestrator: () => [ask(large('q', 3e6)), plan],
      junior: () => [write('a.txt', 'x'), handIn(large('s'))],
      reviewer: ({ round }) => [round === 1 ? reject(large('r')) : approve()],
    },
  });
  mission.goal = `${mission.goal} ${large('g')}`;
  expect((await mission.run('--budget', '500')).question.text).toMatch(/q-end$/);
  expect((await mission.answer(large('a'))).state).toBe('done');
  expect(mission.of('junior')[0].brief).toMatch(/g-end[\s\S]*i-end[\s\S]*a-end/);
  expect((await client.workflow.getHandle(mission.id).describe()).historySize).toBeLessThan(80_000);
});

test('a Schedule’s mission shows how to answer, takes Updates, survives a reset, and tells its story in results', async () => {
  const { goal, repo, requests } = site.mission({
    crew: { reviewer: ({ round }) => [round === 1 ? reject('Off by one') : approve()] },
  });
  const action = {
    type: 'startWorkflow',
    workflowType: 'mission',
    workflowId: 'nightly',
    taskQueue: 'bishop',
    args: [{ goal, repo, reviewPlan: true }],
  } as const;
  const schedule = await client.schedule.create({
    scheduleId: 'nightly',
    spec: {},
    action,
    state: { triggerImmediately: true },
  });
  const { workflowId } = (await eventually(async () => (await schedule.describe()).info.recentActions[0])).action
    .workflow;
  const handle = client.workflow.getHandle(workflowId);
  await question(handle);
  expect((await handle.query('__temporal_workflow_metadata')).currentDetails).toMatch(
    /Add a file.*`\{"accept":true\}`/s,
  );
  const refusal = await handle.executeUpdate(answerUpdate, { args: [{}] }).catch(({ cause }) => cause.message);
  expect(refusal).toContain('To accept the plan, send {"accept":true}.');

  const { runId } = await handle.describe();
  const tasks = (await handle.fetchHistory()).events.filter((event) => event.workflowTaskCompletedEventAttributes);
  const rewound = await client.workflowService.resetWorkflowExecution({
    namespace: 'default',
    workflowExecution: { workflowId, runId },
    workflowTaskFinishEventId: tasks[2].eventId,
    requestId: 'reset',
  });
  await eventually(
    async () => (await handle.describe()).runId !== rewound.runId && (await handle.query(statusQuery)).question,
  );
  expect(await handle.executeUpdate(answerUpdate, { args: ['Yes'] })).toMatchObject({ question: null });
  expect(await handle.result()).toMatchObject({
    state: 'done',
    waivers: [],
    branch: expect.stringMatching(/^bishop\/nightly-[\w-]+$/),
  });
  expect(requests.filter(({ role }) => role === 'orchestrator')).toHaveLength(1);

  const results = (await handle.fetchHistory()).events.map(
    (event) => event.activityTaskCompletedEventAttributes?.result?.payloads[0].data,
  );
  expect(results.join('\n')).toMatch(
    /"says":"Made the change.","costUsd":0\.\d{1,4},.*Round failed.*Off by one.*Round passed.*Committed/s,
  );
  expect((await site.json('status', workflowId)).state).toBe('done');
});
