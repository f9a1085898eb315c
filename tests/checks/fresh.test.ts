// The proof's checkout has what a real clone would have after set-up, or the mission says how it differs.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { bash, handIn, planOf } from '../support/script.ts';
import { writeFiles } from '../support/site.ts';

const site = commonSite();
/** Stands for a download: it fails wherever package managers are told that there is no network. */
const DOWNLOAD = 'test -z "$npm_config_offline"';
const UNPROVED = 'set-up was not proved on a fresh checkout';
const inTurn = (...commands) => ({ junior: ({ index }) => [bash(commands[index]), handIn()] });

test('set-up builds from the work, into ignored folders and committed files, and nothing of the base’s build is left', async () => {
  const files = { '.gitignore': 'dist\n', 'src/util': 'old', bundle: 'old', lock: '', suite: 'ls dist/util' };
  const crew = inTurn(
    'mv src/util src/helper',
    'echo new > src/helper; echo "grep new dist/helper && grep new bundle && test ! -s lock" > suite',
  );
  const mission = site.mission({ files, crew });
  const status = await mission.run('--setup', 'cp -r src dist; cat src/* > bundle; date > lock', '--test', 'sh suite');
  expect(mission.of('junior')[1].brief).toMatch(/dist\/util.*No such file/);
  expect([status.state, status.caveats, mission.file('bundle')]).toEqual(['done', [], 'old']);
});

test('what set-up downloaded stays, and a Python package that stays though it is no longer listed is a caveat', async () => {
  const files = { '.gitignore': 'tool\n.venv\n', 'requirements.txt': 'tiny\n' };
  const mission = site.mission({ files, crew: inTurn('echo > requirements.txt') });
  const setup = `mkdir -p .venv/lib/python3/site-packages/{tiny,other}-1.dist-info; test -e tool || { ${DOWNLOAD} && echo x; } | cat > tool`;
  const status = await mission.run('--setup', setup, '--test', 'test -s tool');
  expect(status).toMatchObject({ state: 'done', tests: 'passing', caveats: [UNPROVED] });
  expect(await site.output('report', mission.id)).toContain('no longer lists: tiny');
});

test('a build that cannot be repeated without the network is a caveat when its source has changed', async () => {
  const files = { '.gitignore': 'out\n', 'src/index.ts': 'old' };
  const mission = site.mission({ files, crew: inTurn('echo new > src/index.ts') });
  const status = await mission.run('--setup', `${DOWNLOAD} && mkdir out && cat src/* > out/index.js`);
  expect(status).toMatchObject({ state: 'done', caveats: [UNPROVED] });
  expect(await site.output('report', mission.id)).toContain('out/index.js is as it was built from the base');
});

test('tests and checks that the work adds have to pass after the build, unless they cannot run here', async () => {
  const crew = inTurn("printf 'test:\\n\\tls made built\\nlint:\\n\\tno-such-linter .\\n' > Makefile", 'echo > made');
  const mission = site.mission({ files: { '.gitignore': 'built\n' }, crew });
  expect(await mission.run('--check', 'build=touch built')).toMatchObject({
    state: 'done',
    tests: 'passing',
    caveats: ['lint could not run'],
    steps: [{ rounds: 2 }],
  });
});

test('a command that the work changes runs beside the old one', async () => {
  const files = { Makefile: 'check:\n\ttrue\n' };
  const mission = site.mission({ files, crew: inTurn("printf 'test:\\n\\tls made\\n' >> Makefile", 'echo > made') });
  const { steps, checks } = await mission.run();
  expect([steps[0].rounds, checks.map(({ name }) => name)]).toEqual([2, ['test', 'test:changed']]);
});

test('a failure in a coder’s tree can be mended by a rebuild, and a check is tried again after the build', async () => {
  const files = { '.gitignore': 'gen\ndist\n', schema: '' };
  const crew = inTurn('echo large > schema', 'cp schema gen', 'echo larger > schema', 'echo > schema');
  const mission = site.mission({ files, crew: { ...crew, orchestrator: () => [planOf('One', 'Two')] } });
  const checks = ['build=cp schema dist', 'size=! grep -s larger dist'].flatMap((check) => ['--check', check]);
  const status = await mission.run('--setup', 'cp schema gen', '--test', 'cmp schema gen', ...checks);
  expect(status).toMatchObject({ state: 'done', caveats: [], steps: [{ rounds: 2 }, { rounds: 2 }] });
});

test('a merge is checked with the base’s new submodule, by the base’s first tests', async () => {
  const lib = site.repo({ old: '' });
  const mission = site.mission({ crew: inTurn('echo lib/old > needs', 'echo > other', 'echo lib/new > needs') });
  mission.git('submodule', '--quiet', 'add', lib, 'lib');
  mission.git('commit', '--message=Add lib');
  await mission.run();
  const checkout = join(mission.repo, 'lib');
  site.git(checkout, 'mv', 'old', 'new');
  site.git(checkout, 'commit', '--message=Rename');
  writeFiles(mission.repo, { Makefile: 'test:\n\ttest ! -e needs || xargs ls < needs\n' });
  mission.git('add', '--all');
  mission.git('commit', '--message=Bump lib');
  expect(await site.json('continue', mission.id, '--update')).toMatchObject({
    state: 'done',
    checks: [{ name: 'test', after: 'passing' }],
    steps: [{}, { rounds: 2 }],
  });
});
