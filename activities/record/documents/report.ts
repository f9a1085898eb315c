import { NAMES, ROLES } from '../../../workflows/crew.ts';
import { sum } from '../../base/lists.ts';
import { codeBlock, inline, prose, section, table } from '../../base/text/markdown.ts';
import { clip, dollars, paragraphs, shellWord } from '../../base/text/prose.ts';
import { isUrl } from '../../git/address.ts';
import type { Call } from '../calls.ts';
import { acceptedSteps, answerOf, type MissionRecord } from '../mission-record.ts';
import { haveCommits } from '../missions.ts';
import { checksSection } from './checks.ts';
import { cautions, commits, listed, outcome } from './sections.ts';

/** The characters that one section may take. */
const ROOM = 6000;

/** The morning review. */
export function report(record: MissionRecord, calls: Call[], drift?: string | null): string {
  const { status, request, debrief } = record;
  const [first = '', ...rest] = request.goal.split('\n');
  const goal = first.replace(/^#+ /, '').trim() === status.title && !rest.join('').trim() ? '' : request.goal;
  return paragraphs(
    `# ${inline(status.title)}`,
    section('Answer', prose(answerOf(record) ?? '')),
    outcome(record, 300),
    drift,
    section('Goal', prose(clip(goal, ROOM / 2))),
    debrief && section('Summary', prose(clip(debrief, ROOM))),
    commits(record, 'Commits', 2 * ROOM),
    checksSection(record, ROOM),
    listed("Screenshots, in the mission's folder", screenshotsOf(record), ROOM),
    cautions(record, ROOM),
    costs(calls),
    haveCommits(status.steps) && section('How to merge', codeBlock(mergeCommands(record.status).join('\n'), 'sh')),
  );
}

const screenshotsOf = (record: MissionRecord): string[] =>
  acceptedSteps(record).flatMap(({ round }) => round.screenshots?.map(({ name }) => name) ?? []);

export function mergeCommands({ repo, branch }: MissionRecord['status']): string[] {
  if (isUrl(repo))
    return [`git fetch ${shellWord(repo)} ${branch}`, 'git diff HEAD...FETCH_HEAD', 'git merge FETCH_HEAD'];
  return [`git diff HEAD...${branch}`, `git merge ${branch}`];
}

function costs(calls: Call[]): string {
  const rows = ROLES.flatMap((role) => {
    const own = calls.filter((call) => call.role === role);
    const models = [...new Set(own.map(({ model }) => inline(model)))].join(', ');
    const usd = sum(own.map((call) => call.cost_usd));
    return own.length ? [[`${NAMES[role]} (${role})`, models, `${own.length}`, dollars(usd)]] : [];
  });
  const caveat = calls.some(({ estimated }) => estimated) && 'Some of this is an estimate. The log says why.';
  return section('Cost', table(['Role', 'Model', 'Calls', 'Cost'], rows), savingOf(calls), caveat);
}

function savingOf(calls: Call[]): string {
  const usd = sum(calls.map((call) => call.saved_usd));
  if (usd < 0) return `Batches missed the cache, and cost about ${dollars(-usd)} more than streaming would have.`;
  return usd ? `Batches saved about ${dollars(usd)}.` : '';
}
