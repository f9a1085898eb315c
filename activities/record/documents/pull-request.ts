// A pull request's body: the change, the evidence and what to look at, for a reader who has never heard of the crew.
import { NAMES, ROLES, type Role } from '../../../workflows/crew.ts';
import { inline, prose, section, table } from '../../base/text/markdown.ts';
import { bullets, clip, paragraphs } from '../../base/text/prose.ts';
import {
  acceptedSteps,
  assumptionsOf,
  criteriaOf,
  flakyIn,
  type MissionRecord,
  packagesOf,
  testChangesOf,
  waiversOf,
  warningsOf,
} from '../mission-record.ts';
import { checksTable, knownFailures } from './checks.ts';
import { resultOf, within } from './sections.ts';

/** The characters that one part may take. GitHub allows 65,536 in all, and Linux 128 KB in one argument. */
const ROOM = 6000;
const PLAIN_NAMES: Record<Role, string> = {
  orchestrator: 'the planner',
  junior: 'the author',
  senior: 'the author',
  reviewer: 'the reviewer',
  writer: 'the author',
};

export function pullRequestBody(record: MissionRecord): string {
  const accepted = acceptedSteps(record).filter(({ commit }) => commit);
  const share = Math.max(80, Math.min(1500, Math.floor(ROOM / accepted.length) - 150));
  const changes = accepted.map(
    ({ title, round }) =>
      `**${inline(round.message?.subject ?? title)}.** ${inline(round.message?.body ?? round.summary, share)}`,
  );
  const body = paragraphs(
    record.status.state !== 'done' && 'This work is not finished.',
    section('What changes', bullets(within(ROOM, changes, 'in the commits'))),
    section('What was asked for', asked(record)),
    section('Evidence', evidence(record)),
    section(
      'What to look at',
      bullets(
        within(
          ROOM,
          lookAt(record).map((item) => inline(item, 600)),
          'in the report',
        ),
      ),
    ),
  );
  return inert(withoutNames(body, record.request.goal));
}

function asked({ request, words }: MissionRecord): string {
  const later = words.flatMap(({ question, text }) => (!question && text ? [`Later: ${inline(text, 600)}`] : []));
  return paragraphs(prose(clip(request.goal, ROOM / 2)), bullets(later.slice(-5)));
}

function evidence(record: MissionRecord): string {
  const criteria = criteriaOf(record)
    .slice(0, 20)
    .map(({ criterion, check }) => [inline(criterion, 200), resultOf(check), inline(check?.evidence ?? '', 200)]);
  return paragraphs(checksTable(record), table(['Criterion', 'Result', 'Evidence'], criteria));
}

const withoutStep = (text: string): string => text.replace(/^Step \d+: /, '');

const lookAt = (record: MissionRecord): string[] => [
  ...waiversOf(record).map(({ summary, by }) => `Known problem, waived by ${by}: ${summary}`),
  ...knownFailures(record).map((failure) => `Still failing: ${failure}`),
  ...flakyIn(record).map((name) => `Flaky: ${name}`),
  ...packagesOf(record).map((added) => `New package: ${added}`),
  ...testChangesOf(record).map((change) => `Changed test: ${withoutStep(change)}`),
  ...warningsOf(record).map(({ summary }) => `From review: ${summary}`),
  ...assumptionsOf(acceptedSteps(record).map(({ round }) => round)).map((text) => `Assumed: ${withoutStep(text)}`),
];

/** The crew speak of each other by name. A name that is in the goal means something else, such as a chess piece. */
function withoutNames(text: string, goal: string): string {
  const roles = ROLES.filter((role) => !goal.toLowerCase().includes(NAMES[role].toLowerCase()));
  // So does one that is part of a path or of code.
  const asWord = (name: string): RegExp => new RegExp(`(?<![\\w/.\`-])${name}(?![\\w/\`(-]|\\\\?[._]\\w)`, 'g');
  return roles.reduce((said, role) => said.replace(asWord(NAMES[role]), PLAIN_NAMES[role]), text);
}

/** GitLab obeys a line such as `/merge`, and both hosts close an issue that follows a word such as "fixes". */
const inert = (body: string): string =>
  body
    .replace(/^(?=\/[a-z])/gim, '\u200b')
    .replace(/\b((?:clos|fix|resolv|implement)[a-z]{0,3}:?) (?=\S*(#|\/issues\/)\d)/gi, '$1\u200b ');
