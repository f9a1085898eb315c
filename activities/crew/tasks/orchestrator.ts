// What is particular to the orchestrator's brief.
import type { Settings } from '../../base/settings/schema.ts';
import { quoted, section } from '../../base/text/markdown.ts';
import { bullets, count, lines, paragraphs } from '../../base/text/prose.ts';
import { checksAt, roundsOf } from '../../record/mission-record.ts';
import type { Round } from '../../record/rounds.ts';
import { type Briefing, reachOf, roundsStory, stepTitle } from '../brief.ts';
import { failingAlready } from '../check-reports.ts';

interface Occasion {
  /** Unfinished steps that the new plan cannot touch, and those that it may keep or drop. */
  staying: number[];
  replaceable: number[];
  /** The rounds whose reviews call for it. */
  requests: Round[];
  settings: Settings;
}

export function orchestratorTask(briefing: Briefing, occasion: Occasion): string {
  const { plan, launch, head } = briefing;
  const { replaceable, requests, settings } = occasion;
  const reasons = requests.map(({ step, replan, review }) =>
    lines(
      `From step ${step}:`,
      quoted(lines(replan && `Its coder: ${replan}`, `The reviewer: ${review?.replan?.why}`)),
    ),
  );
  return paragraphs(
    section('What already fails', failingAlready(checksAt(briefing, head))),
    ...replaceable.map((step) =>
      section(`What has happened in ${stepTitle(briefing, step)}`, roundsStory(roundsOf(briefing, step))),
    ),
    section('Why the crew asks for a new plan', ...reasons),
    section(
      'Your task',
      plan ? revision(briefing, occasion) : 'Plan this mission.',
      `The mission's limit is ${count(launch.limits.steps, 'step')}. ${reachOf(launch, settings)}`,
    ),
  );
}

function revision({ status }: Briefing, { staying, replaceable, requests }: Occasion): string {
  const done = status.steps.filter(({ state }) => state === 'done').map(({ id }) => id);
  const merging = status.steps.find(({ id, merge }) => merge && replaceable.includes(id));
  const named = (ids: number[]): string => `${ids.length > 1 ? 'steps' : 'step'} ${ids.join(', ')}`;
  return paragraphs(
    `Revise the plan to follow what ${requests.length ? 'the crew has found, and what ' : ''}the human has said.`,
    bullets(
      [
        done.length && `Accepted, and in the repository: ${named(done)}. Leave that out.`,
        staying.length &&
          `Waiting for the human, and not yet in the repository: ${named(staying)}. That stays, so leave it out. Your first step follows it unless you give it \`needs\`.`,
        replaceable.length &&
          `Begun, and not in the repository: ${named(replaceable)}. To keep such a step with its work so far, include it under exactly the same title, with new instructions if you wish. One that you leave out is dropped.`,
        merging &&
          `Step ${merging.id}, "${merging.title}", is git's own merge, which the human asked for and no other step can make. Keep it, as your first step, unless they have said to give it up.`,
      ].flatMap((line) => line || []),
    ),
    'Hand in every step that is still to be done, which may be none, and the criteria for the whole mission.',
  );
}
