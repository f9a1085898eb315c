// The parts of a brief that several roles get.

import { NAMES } from '../../workflows/crew.ts';
import type { Settings } from '../base/settings/schema.ts';
import { codeBlock, quoted, section } from '../base/text/markdown.ts';
import { bullets, clip, lines, oneLine, paragraphs, shellWord } from '../base/text/prose.ts';
import { captionOf } from '../base/visuals.ts';
import { printablePath } from '../git/diff.ts';
import type { Directive } from '../lessons/directives.ts';
import type { Attachments, Plan } from '../record/artifacts.ts';
import { checksOf } from '../record/checks.ts';
import type { HumanWord } from '../record/events.ts';
import { acceptedSteps, type MissionRecord } from '../record/mission-record.ts';
import { issueLine, type Round } from '../record/rounds.ts';
import type { Launch } from '../toolchains/survey.ts';

/** The record of a mission that has been launched, which is what every brief is made from. */
export type Briefing = MissionRecord & { launch: Launch };

/** What stays the same from one of a role's calls to the next, and so is read from the cache. */
export function sharedPart(record: Briefing, directives: Directive[], readsCode: boolean): string {
  const { launch } = record;
  const rules = directives.map(({ rule, role }) => (role ? `(${role}) ${rule}` : rule));
  const checks = checksOf(launch);
  const commands = checks.length
    ? `After each round the harness runs these checks:\n${bullets(checks.map(({ name, command }) => `${name}: ${command}`))}`
    : 'It has no test command.';
  const app =
    launch.folder && `The app is in ${launch.folder}/. Paths and commands start at the top of the repository.`;
  const subjects = launch.subjects?.length && `Its recent commits:\n${bullets(launch.subjects)}`;
  return paragraphs(
    ...launch.instructions.map(({ name, text }) =>
      section(`The project's instructions, from ${name}`, codeBlock(text)),
    ),
    readsCode &&
      !!launch.guides?.length &&
      section(
        "The project's skills and further instructions",
        'Read any of these that bears on your task, and follow it as you do the instructions.',
        bullets(launch.guides.map(({ path, about }) => `${path}: ${about}`)),
      ),
    section(
      'Directives',
      rules.length && 'A human approved these rules. They bind the crew, and a breach is a critical issue.',
      bullets(rules),
    ),
    readsCode && section('The repository', launch.map, app, commands, subjects),
    section("The mission's goal", codeBlock(record.request.goal)),
    readsCode && record.attachments && attachedSections(record.attachments),
    record.plan && planSection(record, record.plan),
  );
}

const attachedSections = ({ texts, visuals }: Attachments): string =>
  paragraphs(
    visuals.length &&
      `These came with the goal, and are shown above in this order:\n${bullets(visuals.map(captionOf))}`,
    ...texts.map(({ name, text }) => section(`Attached to the goal: ${name}`, codeBlock(text))),
  );

export const browserSection = (browser: string): string =>
  section(
    'A browser',
    'If your step changes what a page shows, look at it. Start the app with `&`, take a picture, and `read` it:',
    codeBlock(
      `${shellWord(browser)} --headless --no-sandbox --window-size=1280,800 --virtual-time-budget=5000 ` +
        '--screenshot="$TMPDIR/page.png" http://127.0.0.1:PORT/ 2>&1 | tail -3',
    ),
    'Playwright or Puppeteer can drive it, if the project has one. Name the pictures that show your work in `screenshots`.',
  );

function planSection(record: Briefing, { approach, criteria }: Plan): string {
  const steps = record.status.steps.filter(({ state }) => state !== 'dropped');
  const after = (needs: number[]): string => (needs.length ? ` (after ${needs.join(', ')})` : '');
  return section(
    'The plan',
    approach && quoted(approach),
    lines(...steps.map(({ id, title, needs }) => `${id}. ${title}${after(needs)}\n${instructionsOf(record, id)}`)),
    criteria.length && lines('Acceptance criteria:', ...criteria.map((text, i) => `${i + 1}. ${text}`)),
  );
}

/** Every later brief carries what the writer wrote, so one that runs on cannot be allowed to tax them all. */
export const NOTES_LIMIT = 20_000;

/** How far the mission has come, and all that the human has said. */
export function storySoFar(record: MissionRecord): string {
  const committed = acceptedSteps(record).map(
    ({ id, round }) => `Step ${id}: ${clip(round.review?.files.join(', ') || 'no files', 300)}`,
  );
  return paragraphs(
    section('Steps committed so far, and their files', bullets(committed)),
    section("The human's own commits on the branch, which you build on", bullets(record.usersCommits ?? [])),
    section(`${NAMES.writer}'s notes`, record.notes && quoted(record.notes)),
    section(
      'The debrief from when the mission last ended',
      record.debrief && quoted(clip(record.debrief, NOTES_LIMIT)),
    ),
    section('What the human has said', bullets(record.words.filter(({ text }) => text).map(wordLine))),
  );
}

function wordLine({ question, step, text }: HumanWord): string {
  if (!question) return `A new direction, for the orchestrator to plan for: ${text}`;
  if (question.reason === 'question') return `Asked "${oneLine(question.text, 2000)}", they answered: ${text}`;
  return `${question.reason === 'plan' ? 'About the plan' : step ? `During step ${step}` : 'To the crew'}: ${text}`;
}

/** What coders have to work with, which bears on whether a new dependency is an option. */
export function reachOf({ setup }: Launch, { sandbox }: Settings): string {
  const reach = [...(sandbox.registries ? ['the package registries'] : []), ...sandbox.hosts].join(', ');
  const network = reach ? `Coders' commands can reach only ${reach}.` : "Coders' commands have no network.";
  const packages = sandbox.install
    ? "They add a registry's package with the `install` tool (npm, pnpm, yarn, bun, pip, uv, cargo and go)."
    : 'The user allows no new dependency.';
  return [setup && `Set-up has run (${setup}).`, sandbox.enabled && network, packages].filter(Boolean).join(' ');
}

export const stepTitle = ({ status }: MissionRecord, step: number): string =>
  `step ${step}, "${status.steps.find(({ id }) => id === step)?.title}"`;

const UNMARKED =
  'These have no markers, because they are binary or one side has deleted or renamed them. What is on disk is only one ' +
  "side, and the other is lost if nobody chooses. `git show HEAD^1:PATH` gives the mission's, and `HEAD^2:PATH` the " +
  "base's, unless that side has none. Settle each, and name in the summary any that stays as it is, with the reason:";

export function instructionsOf({ plan, status }: MissionRecord, step: number): string {
  const { conflicts, unmarked = [] } = status.steps.find(({ id }) => id === step)?.merge ?? {};
  const merged =
    conflicts &&
    (conflicts.length ? `These files conflict:\n${bullets(conflicts.map(printablePath))}` : 'No file conflicts.');
  const sides = unmarked.length && `${UNMARKED}\n${bullets(unmarked.map(printablePath))}`;
  return quoted(lines(plan?.steps.find(({ id }) => id === step)?.instructions, merged, sides));
}

export function handInOf({ summary, assumptions, replies, noChangeReason, replan, stopped }: Round): string {
  const said = lines(
    summary,
    noChangeReason && `Why nothing changed: ${noChangeReason}`,
    replan && `Asks for a new plan: ${replan}`,
    ...assumptions.map((text) => `Assumed: ${text}`),
    ...replies.map(({ id, reply }) => `Reply to ${id}: ${reply}`),
  );
  return stopped ? summary : quoted(said);
}

/** Each round with its hand-in and the issues that it was left with. */
export function roundsStory(rounds: Round[]): string {
  return paragraphs(
    ...rounds.map((round) => {
      const issues = round.review?.issues.map(issueLine) ?? [];
      return lines(
        `Round ${round.round}, by ${NAMES[round.coder]} (${round.coder}):`,
        handInOf(round),
        round.ignored.length && `Made, but not to be committed: ${clip(round.ignored.join(', '), 1000)}`,
        issues.length ? `Issues:\n${bullets(issues)}` : 'The review found no issues.',
        round.waivedBy && 'The human accepted this round as it stood.',
      );
    }),
  );
}
