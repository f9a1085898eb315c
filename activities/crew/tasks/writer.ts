// What the writer is asked for: notes on a step, or the debrief.
import { codeBlock, section } from '../../base/text/markdown.ts';
import { bullets, clip, paragraphs } from '../../base/text/prose.ts';
import { caveatsLine, verdictOn } from '../../record/documents/checks.ts';
import { resultOf } from '../../record/documents/sections.ts';
import { evidenceOf } from '../../record/evidence.ts';
import { criteriaOf, roundsOf, testChangesOf } from '../../record/mission-record.ts';
import { isBroken } from '../../toolchains/checks/comparison.ts';
import { type Briefing, roundsStory, stepTitle } from '../brief.ts';

function evidence(briefing: Briefing, step: number): string {
  const rounds = roundsOf(briefing, step);
  const failures = rounds.flatMap(({ round, checks }) =>
    (checks?.results ?? [])
      .filter(isBroken)
      .map((check) => `In round ${round}: ${verdictOn(check)}\n${codeBlock(clip(check.output, 1000))}`),
  );
  return section(`What happened in ${stepTitle(briefing, step)}`, roundsStory(rounds), ...failures);
}

export const notesTask = (briefing: Briefing, step: number): string =>
  paragraphs(
    evidence(briefing, step),
    section(
      'Your task',
      `Step ${step} is accepted. Rewrite the running context, and file any findings from this step.`,
    ),
  );

export function debriefTask(briefing: Briefing, unnoted: number[]): string {
  const criteria = criteriaOf(briefing).map(
    ({ criterion, check }) => `${criterion} (${resultOf(check)}) ${check?.evidence ?? ''}`,
  );
  return paragraphs(
    ...briefing.status.steps.map(({ id }) => evidence(briefing, id)),
    section(
      'The outcome',
      `Tests: ${briefing.status.tests}.`,
      caveatsLine(evidenceOf(briefing)),
      bullets([...criteria, ...testChangesOf(briefing)]),
    ),
    section(
      'Your task',
      'The mission is over. Write its debrief, and file any findings that show across the whole mission.',
      unnoted.length
        ? `Also file any from the steps that have had no notes: ${unnoted.join(', ')}. The rest have had theirs.`
        : 'Each step has had its own.',
    ),
  );
}
