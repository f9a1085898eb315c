// Many missions under random kills, freezes and API faults, checked against the same missions left in peace.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import * as fc from 'fast-check';
import { readCalls } from '../../activities/record/calls.ts';
import { openSqlite } from '../../activities/record/database.ts';
import { readJournal } from '../../activities/record/journal.ts';
import { getMission, missionsIn } from '../../activities/record/missions.ts';
import { httpError } from '../support/api.ts';
import { processesIn } from '../support/processes.ts';
import { approve, bash, edit, graphOf, handIn, read, reject } from '../support/script.ts';
import { eventually, Site } from '../support/site.ts';

const API_FAULTS = [
  httpError(529, 'overloaded_error', 'Overloaded'),
  httpError(429, 'rate_limit_error', 'Slow down', { headers: { 'retry-after': '1' } }),
  'drop',
  'cut',
  'error-event',
];
const FAULT_RATE = 0.08;
export const DISTURBANCES = ['SIGKILL worker', 'SIGKILL server', 'SIGSTOP worker', 'SIGSTOP server'];
/** With no request for this long, missions that are not at rest are stuck. */
const SILENCE_MS = 150_000;
/** The failed rounds of each step, three of which bring the senior, and what each needs if not the step before. */
const SHAPES = [
  { failures: [0, 1, 0, 0], needs: [[], [], [], [1, 2, 3]] },
  { failures: [0, 3], needs: [[], []] },
  { failures: [0, 1] },
  { failures: [3] },
];
const FILES = Object.fromEntries(
  [1, 2, 3, 4].flatMap((step) => [
    [`log-${step}`, ''],
    [`count-${step}`, 'edits:\n'],
  ]),
);

async function randomFrom(seed) {
  const [stream] = await fc.sample(fc.iterator(fc.noBias(fc.nat(999_999)), { minLength: Infinity }), {
    seed,
    numRuns: 1,
  });
  const fraction = () => stream.next().value / 1e6;
  return { fraction, among: (items) => items[Math.floor(fraction() * items.length)] };
}

/** Neither change is safe to make twice, so after an unknown outcome the coder looks before it repeats one. */
function carefulCoder({ step, round }) {
  const mark = `${step}.${round}`;
  const changes = [
    { make: bash(`sleep 0.05; echo ${mark} >> log-${step}; sleep 0.05`), file: `log-${step}` },
    { make: edit(`count-${step}`, 'edits:', `edits: ${mark}`), file: `count-${step}` },
  ];
  const next = ({ results }) => {
    let [done, doubt] = [0, false];
    for (const { text } of results) {
      const unknown = text.startsWith('Outcome unknown');
      if (doubt ? text.includes(mark) : !unknown) done += 1;
      doubt = unknown;
    }
    return done === changes.length ? handIn() : doubt ? read(changes[done].file) : changes[done].make;
  };
  return { at: () => next };
}

const crewFor = ({ failures, needs = [] }) => ({
  orchestrator: () => [
    read('count-1'),
    graphOf(Object.fromEntries(failures.map((_, i) => [`Part ${i + 1}`, needs[i]]))),
  ],
  junior: carefulCoder,
  senior: carefulCoder,
  reviewer: ({ step, round }) => [round <= failures[step - 1] ? reject('Once more') : approve()],
});

/**
 * Kills or freezes the worker or the server every few seconds, or else after every `requestsApart`, for as long as
 * `goesOn`. No kind of disturbance comes again before all the others have.
 */
async function wreakHavoc(site, random, requestsApart, goesOn) {
  const done = {};
  let lastKilled = 0;
  const timesOf = (kind) => done[kind] ?? 0;
  let enough = site.api.requests.length;
  const lull = async () => {
    if (!requestsApart) return sleep(1000 + random.fraction() * 6000);
    enough += requestsApart;
    while (site.api.requests.length < enough && (await goesOn())) await sleep(50);
  };
  for (await lull(); await goesOn(); await lull()) {
    const fewest = Math.min(...DISTURBANCES.map(timesOf));
    const kind = random.among(DISTURBANCES.filter((one) => timesOf(one) === fewest));
    const [signal, target] = kind.split(' ');
    const { pids } = await eventually(() => {
      const state = JSON.parse(readFileSync(join(site.state, 'run/state.json'), 'utf8'));
      return state.ready && !Object.values(state.pids).includes(lastKilled) && state;
    });
    const frozenMs = random.fraction() * 7000;
    process.kill(pids[target], signal);
    if (signal === 'SIGKILL') lastKilled = pids[target];
    done[kind] = timesOf(kind) + 1;
    if (signal === 'SIGSTOP') await sleep(frozenMs).then(() => process.kill(pids[target], 'SIGCONT'));
  }
  return done;
}

/** Sorts the billed requests of one mission into those that its journal has, those lost in a kill, and repeats. */
async function audit(db, mission) {
  const journals = await Promise.all((await readCalls(db, mission.id)).map(({ id }) => readJournal(db, id)));
  const entries = journals.flat();
  const kept = new Set(entries.flatMap(({ content = [] }) => content.map(({ id }) => id)));
  const isKept = (request) => kept.has(`toolu_${mission.site.api.requests.indexOf(request) + 1}_0`);
  const brokenSpend = entries.filter(({ kind, spend }) => kind === 'failure' && spend).map(({ spend }) => spend.input);
  const isCounted = (request) => {
    const { input_tokens, cache_read_input_tokens, cache_creation_input_tokens } = request.usage;
    const at = request.fault
      ? brokenSpend.indexOf(input_tokens + cache_read_input_tokens + cache_creation_input_tokens)
      : -1;
    return isKept(request) || (at >= 0 && brokenSpend.splice(at, 1));
  };
  const billed = mission.requests.filter(({ usd }) => usd);
  const repeats = billed.filter((request, i) =>
    billed
      .slice(0, i)
      .some((earlier) => isKept(earlier) && earlier.call === request.call && earlier.turn === request.turn),
  );
  return {
    repeats: repeats.length,
    lost: billed.filter((request) => !isCounted(request)),
    reported: (await getMission(db, mission.id)).cost_usd,
  };
}

export async function chaosNight({ missions: size, seed, requestsApart }) {
  const site = await new Site().open({ pooled: true });
  try {
    const connection = await Connection.connect({ address: (await site.json('up')).address });
    const { workflow } = new Client({ connection });
    const db = await openSqlite(join(site.state, 'record.db'));
    const start = async (id, shape, { fault, test } = {}) => {
      const mission = Object.assign(site.mission({ files: FILES, crew: crewFor(shape), fault }), {
        id,
        shape,
        branch: `bishop/${id}`,
      });
      const args = [{ goal: mission.goal, repo: mission.repo, test }];
      await workflow.start('mission', { workflowId: id, taskQueue: 'bishop', args });
      return mission;
    };
    const atRest = async () => (await missionsIn(db, ['done', 'blocked', 'failed', 'cancelled'])).length;
    // Steps that run side by side may land in either order, so it is each commit's change that must be the same.
    const changesOf = (mission) =>
      `${mission
        .git('log', '--format=%x01%s %P', '--raw', `main..${mission.branch}`)
        .replace(/ \w{40}\n/g, '\n')
        .split('\x01')
        .map((change) => change.trim())
        .sort()}`;

    const calm = await Promise.all(SHAPES.slice(0, size).map((shape, i) => start(`calm-${i}`, shape)));
    await eventually(async () => (await atRest()) === calm.length);

    const began = Date.now();
    const missions = [];
    for (let i = 0; i < size; i += 1) {
      const random = await randomFrom(seed + i + 1);
      const fault = () => (random.fraction() < FAULT_RATE ? random.among(API_FAULTS) : undefined);
      // What its tests leave behind must reach no commit, so the calm missions need none.
      missions.push(await start(`chaos-${i}`, SHAPES[i % SHAPES.length], { fault, test: 'date > leftover.txt' }));
    }
    await connection.close();
    const isSilent = () => performance.now() - site.api.requests.at(-1).arrived > SILENCE_MS;
    const disturbances = await wreakHavoc(
      site,
      await randomFrom(seed),
      requestsApart,
      async () => (await atRest()) < size + calm.length && !isSilent(),
    );

    const states = await Promise.all(missions.map(({ id }) => getMission(db, id)));
    const audits = await Promise.all(missions.map((mission) => audit(db, mission)));
    await db.destroy();
    const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
    const lost = audits.flatMap((one) => one.lost);
    const billed = sum(missions, ({ billed }) => billed) - sum(lost, ({ usd }) => usd);
    const done = missions.filter((_, i) => states[i].state === 'done');
    await site.bishop('down');
    await eventually(() => !processesIn(site.state).length, 'every process to end', 10).catch(() => {});
    return {
      missions: size,
      seconds: Math.round((Date.now() - began) / 1000),
      disturbances,
      requests: sum(missions, ({ requests }) => requests.length),
      apiFaults: sum(missions, ({ requests }) => requests.filter(({ fault }) => fault).length),
      cutOffCalls: sum(
        missions.flatMap(({ calls }) => calls),
        ({ results }) => results.filter(({ text }) => text.startsWith('Outcome unknown')).length,
      ),
      requestsLostInKills: lost.length,
      costError: Math.abs(sum(audits, ({ reported }) => reported) / billed - 1),
      faults: {
        unfinished: states
          .filter(({ state }) => state !== 'done')
          .map(({ id, state, question, cause }) => `${id} ${state} ${question ?? cause}`),
        wrongTrees: done
          .filter((mission) => changesOf(mission) !== changesOf(calm[SHAPES.indexOf(mission.shape)]))
          .map(({ id }) => id),
        turnsBilledTwice: missions.filter((_, i) => audits[i].repeats).map(({ id }) => id),
        refusedRequests: site.api.refused,
        strayProcesses: processesIn(site.state),
      },
    };
  } finally {
    await site.close();
  }
}
