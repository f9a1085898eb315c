// What a large repository adds to preparing a mission and to each round, against plain git.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from '../../activities/base/lists.ts';
import { edit, handIn, planOf } from '../support/script.ts';
import { checkDone, requestsOf, withSite } from './missions.ts';
import { type Row, shown } from './table.ts';
import { gaps, median, range, sample, timed } from './timing.ts';

const STEPS = 4;
const pathOf = (i) => `package${Math.floor(i / 1000)}/folder${Math.floor(i / 25) % 40}/file${i}.js`;
const contentOf = (i, state = 'draft') => `// ${state}\n${`export const value${i} = ${i};\n`.repeat(20)}`;

async function git(site, cwd, args, input?) {
  const { failed, stdout, message } = await site.exec('git', args, { cwd, input });
  assert(!failed, message);
  return stdout;
}

/** A packed repository with no checkout. */
async function generate(site, count) {
  const origin = join(site.home, `origin-${count}.git`);
  const data = (text) => `data ${text.length}\n${text}\n`;
  const commit = `commit refs/heads/main\ncommitter Tester <tester@example.invalid> 0 +0000\n${data('Begin')}`;
  const files = range(count).map((i) => `M 100644 inline ${pathOf(i)}\n${data(contentOf(i))}`);
  await git(site, site.home, ['init', '--bare', '--initial-branch=main', origin]);
  await git(site, origin, ['fast-import', '--quiet'], commit + files.join(''));
  return origin;
}

async function plainRound(site, checkout, i) {
  appendFileSync(join(checkout, pathOf(i)), '// changed\n');
  return timed(async () => {
    await git(site, checkout, ['add', '-A']);
    assert((await git(site, checkout, ['diff', '--cached'])).includes(pathOf(i)), 'The diff lacks the change.');
  });
}

/** A round runs from one step's first request to the next step's, so it has a review, a commit and the notes. */
async function missionTimes(site, repo) {
  const crew = {
    orchestrator: () => [planOf(...range(STEPS).map((i) => `Finish file ${i + 1}`))],
    junior: ({ step }) => [edit(pathOf(step), 'draft', 'final'), handIn()],
  };
  const mission = site.mission({ repo, crew });
  const launched = performance.now();
  const expected = Object.fromEntries(range(STEPS).map((i) => [pathOf(i + 1), contentOf(i + 1, 'final')]));
  checkDone(mission, await mission.run(), expected);
  const { requests } = mission;
  const starts = requestsOf(mission, 'junior').filter(({ turn }) => turn === 0);
  const rounds = requests.slice(requests.indexOf(starts[0]), requests.indexOf(starts.at(-1)) + 1);
  return { prepare: requests[0].arrived - launched, round: sum(gaps(rounds)) / (STEPS - 1) };
}

export function measure({ quick }): Promise<Row[]> {
  const [count, samples] = quick ? [5000, 1] : [50_000, 3];
  return withSite(async (site) => {
    const [small, large] = [join(site.home, 'small'), join(site.home, 'large')];
    await git(site, site.home, ['clone', await generate(site, 10), small]);
    await git(site, site.home, ['clone', await generate(site, count), large]);
    await missionTimes(site, small);

    const runs = await sample(samples, async (i) => {
      const checkout = join(site.home, `plain-${i}`);
      const clone = await timed(() => git(site, site.home, ['clone', large, checkout]));
      const round = median(await sample(5, (file) => plainRound(site, checkout, file)));
      return {
        plain: { prepare: clone, round },
        small: await missionTimes(site, small),
        large: await missionTimes(site, large),
      };
    });
    const of = (side, part) => median(runs.map((run) => run[side][part]));
    const both = (part) => `${shown(of('large', part), 'ms')} against ${shown(of('small', part), 'ms')}`;
    const label = `${count.toLocaleString('en')} files`;
    const row = (part, what, name) => ({
      measure: `${label}: time added to ${what}`,
      unit: 'ms',
      bishop: of('large', part) - of('small', part),
      against: { name, value: of('plain', part) },
      goals: 'ratio',
      must: 3,
      aim: 1.5,
    });
    const note = `With ${label} against 10: launch to first request, ${both('prepare')}; a round, ${both('round')}.`;
    return [
      row('prepare', 'preparing', '`git clone`'),
      { ...row('round', 'a round', '`git add -A` and `diff`'), note },
    ];
  });
}
