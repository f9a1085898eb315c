// What is particular to a coder's brief.
import type { Place } from '../../../workflows/activities.ts';
import type { Settings } from '../../base/settings/schema.ts';
import { quoted, section } from '../../base/text/markdown.ts';
import { bullets, paragraphs } from '../../base/text/prose.ts';
import { printablePath } from '../../git/diff.ts';
import { roundsOf } from '../../record/mission-record.ts';
import { type CheckResult, isRed } from '../../toolchains/checks/comparison.ts';
import { type Briefing, instructionsOf, reachOf, roundsStory, stepTitle } from '../brief.ts';
import { checkReport, FRESH_CHECKOUT, failingAlready } from '../check-reports.ts';

interface Situation {
  /** The step's work so far. Missing in its first round, or if that work was lost. */
  diff?: string;
  /** How the checks went on the commit that the step builds on. */
  checks: CheckResult[];
  settings: Settings;
}

export function coderTask(briefing: Briefing, { step, round }: Place, { diff, settings, checks }: Situation): string {
  const earlier = roundsOf(briefing, step).filter((played) => played.round < round);
  const last = earlier.at(-1);
  const results = last ? (last.checks?.results ?? []) : checks;
  const failed = last?.checks?.results.filter(isRed) ?? [];
  const aim = diff
    ? 'Put right what the last round was refused for.'
    : 'The work of its earlier rounds was lost with a machine, so start it again.';
  const job = last
    ? `You are on ${stepTitle(briefing, step)}, in round ${round}. ${aim}`
    : `Carry out ${stepTitle(briefing, step)}.`;
  const conflicts = diff ? (last?.conflicts ?? []) : [];
  return paragraphs(
    section('Earlier rounds of this step', roundsStory(earlier)),
    last
      ? section(
          'The checks in the last round',
          failed.length && last.checks?.fresh && FRESH_CHECKOUT,
          ...failed.map(checkReport),
        )
      : section('What fails before this step', failingAlready(checks)),
    section("The step's diff so far, already in the repository", diff),
    section(
      'Your task',
      job,
      conflicts.length &&
        `Other steps have landed, and are now merged into your work. These files conflict. Keep what both sides meant, and leave no conflict marker:\n${bullets(conflicts.map(printablePath))}`,
      results.length && results.every(({ passed }) => passed) && !conflicts.length && 'The checks pass now.',
      diff &&
        last?.message &&
        `The commit's message so far:\n${quoted(paragraphs(last.message.subject, last.message.body))}`,
      reachOf(briefing.launch, settings),
      instructionsOf(briefing, step),
    ),
  );
}
