// From launch to the first request, through each interface.
import { fileURLToPath } from 'node:url';
import { text } from '../support/script.ts';
import { PROJECT } from '../support/site.ts';
import { checkDone, startWorkflow, usualWork, withSite, withTemporal } from './missions.ts';
import { CLAUDE_CODE, figureOf, PI, runPeer } from './peers.ts';
import { parts } from './sources.ts';
import type { Row } from './table.ts';
import { median, sample } from './timing.ts';

const LIBRARY_USER = fileURLToPath(new URL('library-user.ts', import.meta.url));
const files = parts(10);

/** `run` carries out a mission and gives its last status. */
async function launchTime(site, run) {
  const mission = site.mission({ files });
  const launched = performance.now();
  checkDone(mission, await run(mission), usualWork());
  return mission.requests[0].arrived - launched;
}

/** The first launch loads code and opens connections, so it is left out. */
const warmed = async (count, take) => median((await sample(count + 1, take)).slice(1));

async function throughLibrary(site, count) {
  const program = site.exec(process.execPath, [LIBRARY_USER], { cwd: PROJECT, ipc: true });
  const run = async ({ goal, repo }) =>
    (await Promise.all([program.getOneMessage(), program.sendMessage({ goal, repo })]))[0];
  try {
    return await warmed(count, () => launchTime(site, run));
  } finally {
    program.kill();
    await program;
  }
}

async function launchTimes(site, background, count) {
  const byCommand = () => launchTime(site, (mission) => mission.run());
  const warm = await warmed(count, byCommand);
  const library = await throughLibrary(site, count);
  const temporal = await withTemporal(background, (client) =>
    warmed(count, () => launchTime(site, async (mission) => (await startWorkflow(client, mission)).result())),
  );
  const fromNothing = async () => {
    await site.json('down');
    return byCommand();
  };
  return { warm, library, temporal, cold: median(await sample(Math.min(count, 3), fromNothing)) };
}

function peerLaunch(peer, count) {
  const once = async () => {
    const { requests, launched } = await runPeer(peer, {
      files,
      expected: {},
      goal: 'Hello',
      script: () => text('Hi'),
    });
    return requests[0].arrived - launched;
  };
  return figureOf(peer, async () => ({ value: await warmed(count, once) }));
}

export async function measure({ quick }): Promise<Row[]> {
  const count = quick ? 1 : 5;
  const { warm, cold, library, temporal } = await withSite((site, up) => launchTimes(site, up, count));
  const [claude, pi] = [await peerLaunch(CLAUDE_CODE, count), await peerLaunch(PI, count)];
  const row = { unit: 'ms', must: 790, aim: 500 };
  return [
    { ...row, measure: '`bishop run` to first request, warm', bishop: warm, against: claude },
    { ...row, measure: 'The same', bishop: warm, against: pi },
    { ...row, measure: 'The same, through the library', bishop: library },
    { ...row, measure: 'The same, through a plain Temporal client', bishop: temporal },
    { ...row, measure: '`bishop run` to first request, cold', bishop: cold, against: claude, must: 3000, aim: 2000 },
  ];
}
