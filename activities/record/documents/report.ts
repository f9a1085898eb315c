import { NAMES, ROLES } from '../../../workflows/crew.ts';
import { code, codeBlock, inline, prose, section, table } from '../../text/markdown.ts';
import { clip, dollars, paragraphs, shellWord, tail } from '../../text/prose.ts';
import { isUrl } from '../../workspace/address.ts';
import { acceptedSteps, type Dossier } from '../dossier.ts';
import type { Call } from '../journal.ts';
import { cautions, commits, outcome, TESTS } from './sections.ts';

/** The morning review, fit to be a pull request's body. */
export function report(dossier: Dossier, calls: Call[]): string {
  const { status, request, debrief } = dossier;
  return paragraphs(
    `# ${inline(status.title)}`,
    request.goal !== status.title && section('Goal', prose(clip(request.goal, 4000))),
    outcome(dossier),
    debrief && section('Summary', prose(debrief)),
    commits(dossier, 'Commits'),
    testEvidence(dossier),
    cautions(dossier),
    costs(calls),
    acceptedSteps(dossier).length && section('How to merge', codeBlock(mergeCommands(dossier.status).join('\n'), 'sh')),
  );
}

export function mergeCommands({ repo, branch }: Dossier['status']): string[] {
  if (isUrl(repo))
    return [`git fetch ${shellWord(repo)} ${branch}`, 'git diff HEAD...FETCH_HEAD', 'git merge FETCH_HEAD'];
  return [`git diff HEAD...${branch}`, `git merge ${branch}`];
}

function testEvidence(dossier: Dossier): string {
  const { test, baseline } = dossier.launch ?? {};
  if (!test || !baseline) return section('Tests', TESTS.none);
  const last = acceptedSteps(dossier).at(-1)?.round.tests;
  const verb = (passed: boolean): string => (passed ? 'passed' : '**failed**');
  const after = last ? ` and ${verb(last.passed)} on its last commit` : '';
  return section(
    'Tests',
    `${code(test)} ${verb(baseline.passed)} before the mission${after}.`,
    codeBlock(tail((last ?? baseline).output, 1500)),
  );
}

function costs(calls: Call[]): string {
  const rows = ROLES.flatMap((role) => {
    const own = calls.filter((call) => call.role === role);
    const models = [...new Set(own.map(({ model }) => inline(model)))].join(', ');
    const usd = own.reduce((sum, call) => sum + call.cost_usd, 0);
    return own.length ? [[`${NAMES[role]} (${role})`, models, `${own.length}`, dollars(usd)]] : [];
  });
  return section('Cost', table(['Role', 'Model', 'Calls', 'Cost'], rows));
}
