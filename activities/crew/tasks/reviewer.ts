// What is particular to the reviewer's brief.
import { section } from '../../base/text/markdown.ts';
import { bullets, lines, paragraphs } from '../../base/text/prose.ts';
import { roundsOf } from '../../record/mission-record.ts';
import { type Issue, issueLine, type Round } from '../../record/rounds.ts';
import { type Briefing, handInOf, instructionsOf, roundsStory, stepTitle } from '../brief.ts';
import { checkReport, FRESH_CHECKOUT } from '../check-reports.ts';

interface Exhibits {
  diff: string;
  /** What this round has changed: empty if nothing, and missing in a first round. */
  sinceLast?: string;
  /** For the last review: what the mission had changed before this step. */
  earlierSteps?: string;
  testChanges: string[];
  packages: string[];
  /** The issues that the harness has raised. */
  raised: Issue[];
}

export function reviewerTask(
  briefing: Briefing,
  round: Round,
  { diff, sinceLast, earlierSteps, testChanges, packages, raised }: Exhibits,
): string {
  const { step, checks, ignored, earlierReview } = round;
  const earlier = roundsOf(briefing, step).filter((played) => played.round < round.round);
  return paragraphs(
    section('The diff of the earlier steps, which are accepted', earlierSteps),
    section('Earlier rounds of this step', roundsStory(earlier)),
    section(
      "The coder's hand-in",
      handInOf(round),
      round.screenshots &&
        'The pictures just above are its screenshots, which the coder made and the harness has not checked.',
    ),
    section(
      'The diff of the whole step',
      diff,
      ignored.length && `The coder also made these, which will not be committed:\n${bullets(ignored)}`,
    ),
    sinceLast !== undefined &&
      section('What has changed since the last round', sinceLast || 'Nothing. This round changed no file.'),
    section('New packages, each of which must be needed and be the one that is meant', bullets(packages)),
    section('Changes to the tests or how they run', bullets(testChanges)),
    section(
      'The checks',
      checks?.results.length && checks.fresh && FRESH_CHECKOUT,
      ...(checks?.results ?? []).map(checkReport),
    ),
    section(
      'Your task',
      `Review ${stepTitle(briefing, step)}, in round ${round.round}.`,
      raised.length &&
        `The harness has already failed this round, for reasons that you need not list again. Your review still guides the next.\n${bullets(raised.map(({ summary }) => summary))}`,
      round.asCoded &&
        !earlierReview &&
        'Other steps landed while it was coded, and it is now merged with them. Check that they fit together.',
      earlierReview &&
        lines(
          'It passed its review while other steps were under way, and is now merged with them. Check that they fit together.',
          bullets(earlierReview.issues.map(issueLine)),
        ),
      round.replan && 'The coder asks for a new plan. If you agree, say why in `replan`.',
      round.last &&
        'This is the last step, so also look at the whole mission’s change, and report every acceptance criterion in `criteria`.',
      instructionsOf(briefing, step),
    ),
  );
}
