// The billed cost of the crew mission, against Claude Code with the same crew as subagents.
import assert from 'node:assert/strict';
import { CREW as ROLES } from '../../activities/crew/roles.ts';
import { textIn } from '../support/api-rules.ts';
import { text, tool } from '../support/script.ts';
import { CREW, CRITERIA, DEBRIEF, EXPECTED, FILES, GOAL, STEPS, SURVEY, TEST } from './crew-job.ts';
import { checkDone, withSite } from './missions.ts';
import { CLAUDE_CODE, figureOf, runPeer, turnOf } from './peers.ts';
import { type Row, shown } from './table.ts';
import { sum } from './timing.ts';

const agent = (role, prompt, tools) => ({ description: `The ${role}.`, prompt, tools, model: ROLES[role].model });
const AGENTS = {
  junior: agent('junior', 'You are Hicks, who writes the code.', ['Read', 'Glob', 'Grep', 'Edit', 'Write', 'Bash']),
  reviewer: agent('reviewer', 'You are Apone, who reviews the code.', ['Read', 'Glob', 'Grep']),
  writer: agent('writer', 'You are Lambert, who keeps the notes.', []),
};

/** Each subagent's call, in the order that Bishop makes them. */
const CALLS = [
  ...STEPS.flatMap(({ title, instructions, rounds, notes }) => [
    ...rounds.flatMap(({ coding, summary, reviewing, issue }, i) => [
      { role: 'junior', prompt: rounds[i - 1]?.issue ?? instructions, turns: [...coding, text(summary)] },
      { role: 'reviewer', prompt: `Review: ${title}`, turns: [...reviewing, text(issue ?? 'No issues.')] },
    ]),
    { role: 'writer', prompt: `Take notes on: ${title}`, turns: [text(notes)] },
  ]),
  { role: 'writer', prompt: 'Write the debrief.', turns: [text(DEBRIEF)] },
];

/** The plan gives only titles, since the instructions go out with each step: no word is paid for twice. */
function subagentScript() {
  const [first, ...rest] = CALLS.map(({ role, prompt }) =>
    tool('Agent', { subagent_type: role, description: role, prompt, run_in_background: false }),
  );
  const plan = text([...STEPS.map(({ title }) => title), ...CRITERIA].join('\n'));
  const orchestrating = [SURVEY, [plan, first], ...rest, text('Done.')];
  let call = -1;
  return (request) => {
    const system = textIn(request.body.system);
    const turn = turnOf(request);
    request.role = Object.keys(AGENTS).find((role) => system.includes(AGENTS[role].prompt)) ?? 'orchestrator';
    if (request.role === 'orchestrator') return orchestrating[turn];
    if (turn === 0) call += 1;
    assert.equal(request.role, CALLS[call].role);
    return CALLS[call].turns[turn];
  };
}

function bill(requests) {
  const of = (role) => sum(requests.filter((request) => request.role === role).map(({ usd }) => usd));
  const split = ['orchestrator', ...Object.keys(AGENTS)].map((role) => shown(of(role), 'usd')).join(' / ');
  return { value: sum(requests.map(({ usd }) => usd)), split: `${split} in ${requests.length} turns` };
}

const crewTurns = (requests) =>
  requests.flatMap(({ role, body }) => (role === 'orchestrator' ? [] : [`${role} ${body.model}`])).sort();

export async function measure(): Promise<Row[]> {
  const requests = await withSite(async (site) => {
    const mission = site.mission({ files: FILES, goal: GOAL, crew: CREW });
    const status = await mission.run('--test', TEST);
    checkDone(mission, status, EXPECTED);
    assert.equal(status.tests, 'passing');
    return mission.requests;
  });
  const claude = await figureOf(CLAUDE_CODE, async () => {
    const { model } = ROLES.orchestrator;
    const flags = ['--agents', JSON.stringify(AGENTS)];
    const job = { files: FILES, expected: EXPECTED, goal: GOAL, script: subagentScript(), model, flags };
    const theirs = (await runPeer(CLAUDE_CODE, job)).requests;
    assert.deepEqual(crewTurns(theirs), crewTurns(requests), 'its crew did not take the same turns on the same models');
    assert.equal(theirs[0].body.model, requests[0].body.model, 'its orchestrator was another model');
    return bill(theirs);
  });
  const bishop = { name: 'Bishop', ...bill(requests) };
  const splits = [bishop, claude].filter(({ split }) => split).map(({ name, split }) => `${name}, ${split}`);
  return [
    {
      measure: 'Billed cost of a crew mission',
      unit: 'usd',
      bishop: bishop.value,
      against: claude,
      goals: 'ratio',
      must: 0.5,
      aim: 0.33,
      note: `Cost of the orchestrator / junior / reviewer / writer: ${splits.join('; ')}.`,
    },
  ];
}
