// npm's set-up and test commands, for projects on which the plain ones would fail.
import { commandsRunBy } from '../detection/unfolding.ts';
import { manifestOf, type Project, type Texts } from '../project.ts';

/** An install that names no package, with its options. */
const WHOLE_INSTALL = /\bnpm (?:ci|i|install)((?: +-\S*\w)*) *(?:$|[&;|#'")])/gm;
const PAST_PEERS = ['--legacy-peer-deps', '--force'];
const ONLY_AUDIT = /^(npx (-\S+ )*)?(aud|\S*npm\S* audit)( -\S+)*$/;

/**
 * Where a script installs past peer dependencies that conflict, so may this command. It tries without that first, since
 * the option also leaves out the peers that npm would add, and the script may be about another folder.
 */
export function tolerating(script: string, install: string): string {
  const options = [...script.matchAll(WHOLE_INSTALL)].flatMap(([, given = '']) => given.split(' '));
  const option = PAST_PEERS.find((one) => options.includes(one));
  return option ? `(${install} || ${install} ${option})` : install;
}

export function npmSetup(project: Project, practice: string): string | undefined {
  if (project.has('package-lock.json') || project.has('npm-shrinkwrap.json')) return tolerating(practice, 'npm ci');
  const { dependencies, devDependencies, optionalDependencies, workspaces } = manifestOf(project, 'package.json');
  const lists = [dependencies, devDependencies, optionalDependencies, workspaces];
  const hasAny = lists.some((list) => Object.keys(list ?? {}).length);
  return hasAny ? tolerating(practice, 'npm install --no-package-lock') : undefined;
}

/** The project as npm runs it under `--ignore-scripts`, which every nested `npm run` inherits. */
const withoutPreAndPost = (project: Texts): Texts => ({
  text(name: string): string {
    if (!name.endsWith('package.json')) return project.text(name);
    const scripts = Object.entries(Object(manifestOf(project, name).scripts));
    return JSON.stringify({ scripts: Object.fromEntries(scripts.filter(([script]) => !/^(pre|post)/.test(script))) });
  },
});

/** An audit after the tests needs the network, and says nothing about a change. It is left out if nothing else then is. */
export function npmTest(project: Project): string {
  const { pretest, test, posttest } = Object(manifestOf(project, 'package.json').scripts);
  if (!ONLY_AUDIT.test(posttest)) return 'npm test';
  const losesMore = `${commandsRunBy(test, project)}` !== `${commandsRunBy(test, withoutPreAndPost(project))}`;
  return losesMore ? 'npm test' : `${pretest ? 'npm run pretest && ' : ''}npm test --ignore-scripts`;
}
