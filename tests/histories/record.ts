// Records the histories of real missions, for the replay test: `node tests/histories/record.ts`.
// Files are named by the record's format, since a new format starts every mission again and so needs no old history.
import { rmSync, writeFileSync } from 'node:fs';
import { serveModels } from '../eval/models.ts';
import { provide } from '../support/programs.ts';
import { approve, ask, graphOf, handIn, planOf, reject, write } from '../support/script.ts';
import { Site, writeFiles } from '../support/site.ts';
import { startTemporal } from '../support/temporal.ts';

const FORMAT = 2;

await provide();
const site = await new Site().open({ settings: { notify: { command: 'true' } } });

const historyOf = async (id, ...flags) =>
  JSON.parse(await site.temporal('workflow', 'show', '--workflow-id', id, ...flags, '--output', 'json')).events;

async function save(name, ...which) {
  const events = await historyOf(...which);
  // Identities name the machine, and replay does not read them.
  const anonymous = (key, value) => {
    if (key === 'normalName' || key === 'stackTrace') return undefined;
    if (key === 'data') return btoa(atob(value).replaceAll(site.state, '/state'));
    return /identity$/i.test(key) ? 'worker' : value;
  };
  const lines = events.map((event) =>
    JSON.stringify(event, anonymous).replace(/"name":"\d+@[^"]*"/, '"name":"sticky"'),
  );
  writeFileSync(new URL(`${FORMAT}-${name}.json`, import.meta.url), `{"events":[\n${lines.join(',\n')}\n]}\n`);
}

/** A URL that only this home's git can resolve, so that no path of the machine enters a history. */
function mission(crew) {
  const made = site.mission({ crew });
  const url = `https://git.example.com/${made.repo.split('/').at(-1)}`;
  site.git(site.home, 'config', '--global', `url.${made.repo}.insteadOf`, url);
  return Object.assign(made, { repo: url });
}

async function saveEvaluation() {
  const repo = site.repo({ 'bishop.json': '{ "test": "sh tests/run.sh" }', 'tests/run.sh': 'true\n' });
  writeFiles(repo, { greeting: 'hello\n', 'tests/run.sh': 'test -f greeting\n' });
  site.git(repo, 'add', '--all');
  site.git(repo, 'commit', '--message=Greet');
  const api = await serveModels(() => [write('greeting', 'hello\n'), handIn()]);
  site.env.ANTHROPIC_BASE_URL = api.url;
  const { id } = await site.json('eval', '--repo', repo);
  await save('evaluation', id);
  await save('baseline', `${id}-case-1-crew-2`);
  site.env.ANTHROPIC_BASE_URL = site.api.url;
  api.close();
}

try {
  writeFileSync(`${site.state}/host`, 'laptop');
  const clean = mission({ orchestrator: () => [planOf('One', 'Two')] });
  await clean.run('--test', 'true');
  await save('clean', clean.id);

  const parallel = mission({ orchestrator: () => [graphOf({ Left: [], Right: [], Both: [1, 2] })] });
  await parallel.run('--test', 'true');
  await save('parallel', parallel.id);

  const escalated = mission({ reviewer: ({ step }) => [step === 1 ? reject('Not yet') : approve()] });
  await escalated.run('--review-plan');
  await escalated.answer('--accept', '--budget', '30');
  await escalated.answer('Either will do.');
  await site.json('steer', escalated.id, 'Think again.');
  await escalated.rest();
  await save('escalated', escalated.id);
  const started = (await historyOf(escalated.id)).find((event) => event.childWorkflowExecutionStartedEventAttributes);
  await save('escalation-child', started.childWorkflowExecutionStartedEventAttributes.workflowExecution.workflowId);

  const waived = mission();
  await waived.run('--test', 'test ! -e step-1.txt');
  await save('failing', waived.id);
  await waived.answer('--accept');
  await save('waived', waived.id);

  const limited = mission();
  await limited.run('--budget', '0.001');
  await limited.answer('--budget', '5');
  await save('limits', limited.id);

  const lost = mission({ orchestrator: () => [ask('Which one?'), planOf('One')] });
  await lost.run();
  rmSync(`${site.state}/workspaces/${lost.id}`, { recursive: true });
  await lost.answer('That one.');
  await save('host-lost', lost.id);

  const blocked = mission({ orchestrator: () => [ask('Which one?')] });
  await blocked.run();
  await site.temporal('workflow', 'signal', '--workflow-id', blocked.id, '--name', 'answer', '--input', '42');
  await save('blocked', blocked.id);

  const cancelled = mission();
  cancelled.fault = ({ role }) => (role === 'reviewer' ? 'hold' : undefined);
  await cancelled.run('--detach');
  await cancelled.held();
  await site.json('cancel', cancelled.id);
  await save('cancelled', cancelled.id);

  await saveEvaluation();

  // Bishop's own server asks for a new run only after thousands of events, so this one is told to ask sooner.
  const server = await startTemporal({ 'limit.historyCount.suggestContinueAsNew': 40 });
  site.env.TEMPORAL_ADDRESS = server.address;
  const long = mission();
  await long.run();
  const [{ workflowExecutionStartedEventAttributes: last }] = await historyOf(long.id);
  await save('new-run', long.id, '--run-id', last.firstExecutionRunId);
  await site.bishop('down');
  await server.stop();
} finally {
  await site.close();
}
