// Generates a record of many missions.
import { join } from 'node:path';
import { execa } from 'execa';
import { addDirective } from '../../activities/lessons/directives.ts';
import { fileFinding } from '../../activities/lessons/findings.ts';
import { weekOf } from '../../activities/record/calls.ts';
import { openSqlite } from '../../activities/record/database.ts';
import { index } from '../../activities/record/search.ts';
import { writeFiles } from '../support/site.ts';

const YEAR_MS = 365 * 24 * 3_600_000;
const MODELS = {
  orchestrator: 'claude-fable-5-2',
  junior: 'claude-sonnet-5-6',
  reviewer: 'claude-opus-5-6',
  senior: 'claude-opus-5-6',
  writer: 'claude-haiku-5-5',
};
const COMMON = 'the test to a and of in is file add error should function return value user parse config'.split(' ');
export const RARE = 'zeppelin';

/** Seeded, so that every run fills the same record. Words follow Zipf's law, as those of real text do. */
function dice() {
  let state = 1;
  const next = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const word = () => {
    const rank = Math.floor(20_000 ** next()) - 1;
    return COMMON[rank] ?? `${rank * 7919}`.replace(/\d/g, (digit) => 'ketarminos'[digit]);
  };
  return { next, words: (n) => Array.from({ length: n }, word).join(' ') };
}

/** Every row that a mission of 2 to 6 steps leaves, but for its conversations, which none of these commands reads. */
async function addMission(tx, number, at, { next, words }, { repo, base, head }) {
  const mission = `mission-${number}`;
  const repository = `git.example.invalid/team/project-${number % 20}`;
  const [title, goal, plan, debrief] = [8, 60, 200, 200].map(words);
  const rows = { events: [], calls: [], rounds: [], artifacts: [] };
  const event = (kind, text, place) => rows.events.push({ mission, at, kind, text, ...place });
  const document = (kind, body) => index(tx, { kind, mission, repository, title, body });
  const call = (role, kind, text, place) => {
    const n = rows.calls.length + 1;
    const spend = { cost_usd: next() / 2, input_tokens: 90_000, cached_tokens: 75_000, output_tokens: 4000 };
    const about = { mission, number: n, key: `${n}`, role, model: MODELS[role], week: weekOf(at), directives: '[]' };
    rows.calls.push({ ...about, ...place, ...spend, closed: 1 });
    event('called', `Starts (${MODELS[role]}).`, { ...place, role, call: n });
    event(kind, text, { ...place, role, call: n, cost_usd: spend.cost_usd });
  };

  event('started', title);
  call('orchestrator', 'planned', words(40));
  const steps = [];
  for (let step = 1; step <= 2 + (number % 5); step += 1) {
    const rounds = next() < 0.7 ? 1 : next() < 0.75 ? 2 : 4;
    for (let round = 1; round <= rounds; round += 1) {
      const [coder, summary, issue] = [round > 3 ? 'senior' : 'junior', words(40), round < rounds && words(30)];
      call(coder, 'coded', summary, { step, round });
      event('tested', 'The tests pass.', { step, round });
      call('reviewer', 'reviewed', issue || 'Round passed.', { step, round });
      rows.rounds.push({
        mission,
        step,
        round,
        body: JSON.stringify({ step, round, coder, summary, assumptions: [], replies: [], ignored: [] }),
      });
      if (issue) await document('issue', issue);
    }
    event('committed', words(8), { step, round: rounds });
    call('writer', 'noted', 'Updated the context.', { step });
    steps.push({ id: step, needs: [], title: words(7), state: 'done', rounds, commit: head });
  }
  if (next() < 0.1) event('blocked', words(30));
  call('writer', 'noted', 'Wrote the debrief.');
  event('ended', 'Mission done.');
  for (const [name, body] of Object.entries({
    request: { goal },
    launch: { base },
    plan: { approach: plan, criteria: [], steps: [] },
    debrief,
  }))
    rows.artifacts.push({ mission, name, body: JSON.stringify(body) });
  const cost_usd = rows.calls.reduce((sum, row) => sum + row.cost_usd, 0);
  const ending = { state: 'done', ended_at: at + 3_600_000, tests: 'passing', steps: JSON.stringify(steps), cost_usd };
  rows.missions = [
    {
      id: mission,
      title,
      repo,
      repository,
      head,
      needs_workflow: 0,
      base_branch: 'refs/heads/main',
      created_at: at,
      pinned: 1,
      ...ending,
    },
  ];
  for (const [table, values] of Object.entries(rows)) await tx.insertInto(table).values(values).execute();

  await document('mission', number % 2000 === 1 ? `${goal} ${RARE}` : goal);
  await document('plan', plan);
  await document('debrief', debrief);
  const lesson = { role: 'junior', topic: `topic-${number % 41}`, observation: words(30), rule: words(12) };
  if (next() < 0.3) await fileFinding(tx, repository, lesson, { mission, step: 1 }, { at });
  if (number % 333 === 0) await addDirective(tx, { ...lesson, repository }, at);
}

/** One repository stands for all. The latest hundred missions still have branches, which conflict with a main that has moved. */
async function makeRepository(home, missions) {
  const repo = join(home, 'shop');
  const git = async (...args) =>
    (await execa('git', ['-c', 'user.name=B', '-c', 'user.email=b@example.invalid', ...args], { cwd: repo })).stdout;
  const commit = async (text) => {
    writeFiles(repo, { 'a.txt': `${text}\n` });
    await git('add', '--all');
    await git('commit', '--no-gpg-sign', '-m', text);
    return git('rev-parse', 'HEAD');
  };
  await execa('git', ['init', '--initial-branch=main', repo]);
  const [base, head] = [await commit('before'), await commit('after')];
  for (let n = missions - 99; n <= missions; n += 1) await git('branch', `bishop/mission-${n}`);
  await git('reset', '--hard', base);
  await commit('meanwhile');
  await git('clone', '--bare', '.', '../origin.git');
  await git('remote', 'add', 'origin', '../origin.git');
  writeFiles(home, { 'bin/gh': '#!/bin/sh\necho https://git.example.invalid/pull/1\n' });
  return { repo, base, head };
}

export async function fill(home, missions) {
  const commits = await makeRepository(home, missions);
  const db = await openSqlite(join(home, 'record.db'));
  const chance = dice();
  await db.transaction().execute(async (tx) => {
    for (let n = 1; n <= missions; n += 1)
      await addMission(tx, n, Date.now() - Math.round(YEAR_MS * (1 - n / missions)), chance, commits);
  });
  await db.destroy();
}
