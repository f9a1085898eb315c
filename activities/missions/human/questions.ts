// Opens a question in the record, and words those that only the record can.
import type { Block, SharedActivities } from '../../../workflows/activities.ts';
import { NAMES } from '../../../workflows/crew.ts';
import { isSettled } from '../../../workflows/revision.ts';
import { headlineOf, type Question } from '../../../workflows/status.ts';
import { bullets, count, lines, oneLine, paragraphs } from '../../base/text/prose.ts';
import { flush } from '../../record/database.ts';
import { addEvent, decisionOn } from '../../record/events.ts';
import { type MissionRecord, readMissionRecord, roundsOf } from '../../record/mission-record.ts';
import { questionsOf, updateUnlessEnded } from '../../record/missions.ts';
import { criticalIn, type Round } from '../../record/rounds.ts';
import type { Db } from '../../record/tables.ts';
import { unstash } from '../../record/texts.ts';
import { asCaller } from '../caller.ts';
import { archive } from '../ending.ts';
import type { Services } from '../services.ts';
import { shortened } from '../starting/progress.ts';
import { channelsOf } from './notify.ts';

export function questions(services: Services): Pick<SharedActivities, 'ask' | 'rest'> {
  const { db, settings } = services;
  return {
    async ask({ id, block, ...caller }) {
      const asked = await asCaller(db, caller, async (tx, mission) => {
        const decided = ['stuck', 'plan'].includes(block.reason) && (await decisionOn(tx, mission.id, block));
        if (decided) return { decided: { accept: decided.accept } };
        const question: Question = { id, acceptable: false, ...block, ...(await wordingOf(tx, mission.id, block)) };
        if (mayHaveRemedy(block)) question.text = paragraphs(question.text, await remediesIn(tx, mission.id));
        const text = `Blocked. ${headlineOf(question)}.\n${question.text}`;
        if (await addEvent(tx, mission.id, { kind: 'blocked', key: `ask ${id}`, step: block.step, text })) {
          await updateUnlessEnded(tx, mission.id, { questions: JSON.stringify([...questionsOf(mission), question]) });
        }
        return { question: shortened(question), channels: channelsOf(settings) };
      });
      services.refreshFolder(caller.mission);
      await flush(db);
      return asked;
    },

    rest: (caller) =>
      asCaller(db, caller, async (tx, { id }) => {
        await updateUnlessEnded(tx, id, { state: 'blocked' });
        await archive(tx, id);
      }),
  };
}

const mayHaveRemedy = ({ reason, limit, step }: Block): boolean =>
  reason === 'stuck' || (!!step && !limit && (reason === 'question' || reason === 'limit'));

/** What the harness has advised on the way, such as the setting that would let a refused command through. */
async function remediesIn(db: Db, mission: string): Promise<string> {
  const remarks = db.selectFrom('events').select('text').where('mission', '=', mission).where('kind', '=', 'remark');
  const advice = await remarks.where('key', 'is not', null).orderBy('id', 'desc').limit(3).execute();
  return advice.length ? `This may be the cause:\n${bullets(advice.reverse().map(({ text }) => text))}` : '';
}

async function wordingOf(db: Db, mission: string, block: Block): Promise<Pick<Question, 'text'> & Partial<Question>> {
  if (block.text) return { text: await unstash(db, block.text) };
  const record = await readMissionRecord(db, mission);
  if (block.reason === 'plan') return { text: planQuestion(record), acceptable: true };
  if (block.reason === 'confirm') return { text: confirmQuestion(record) };
  const rounds = roundsOf(record, block.step ?? 0);
  // Accepting work that has a conflict's markers in it would commit them.
  const conflicts = criticalIn(rounds.at(-1)).some(({ id }) => id.endsWith('.conflict'));
  return { text: stuckQuestion(record, rounds), acceptable: !conflicts };
}

function planQuestion({ plan, status }: MissionRecord): string {
  const toDo = status.steps.filter((step) => !isSettled(step));
  const planned = toDo.map(({ id, title }) => {
    const instructions = plan?.steps.find((step) => step.id === id)?.instructions ?? '';
    return `${id}. ${title}\n   ${instructions.replaceAll('\n', '\n   ')}`;
  });
  return paragraphs(
    'Shall the crew carry out this plan?',
    plan?.approach,
    lines(...planned),
    `It is done when:\n${bullets(plan?.criteria ?? [])}`,
  );
}

function confirmQuestion({ request: { goal, ...terms } }: MissionRecord): string {
  return paragraphs(
    'This mission came through Temporal, which other users of this machine can reach. Did you start it?',
    lines(...Object.entries(terms).map(([name, value]) => `${name}: ${JSON.stringify(value)}`)),
    goal,
  );
}

function stuckQuestion({ status }: MissionRecord, rounds: Round[]): string {
  const last = rounds.at(-1);
  const title = status.steps.find(({ id }) => id === last?.step)?.title;
  const tried = rounds.slice(-5).map((round) => {
    const refused = criticalIn(round)
      .map(({ summary }) => summary)
      .join('; ');
    return `Round ${round.round}, ${NAMES[round.coder]}: ${oneLine(round.summary, 160)}\nRefused: ${oneLine(refused, 160) || 'by you'}`;
  });
  const replan = last?.review?.replan?.why;
  return paragraphs(
    `Step ${last?.step}, "${title}", has failed ${count(last?.round ?? 0, 'round')}. How should it go on?`,
    `Still open:\n${bullets(criticalIn(last).map(({ summary }) => summary))}`,
    `What was tried:\n${bullets(tried)}`,
    replan && `${NAMES.reviewer} thinks that the plan is wrong, and a new direction can drop this step: ${replan}`,
  );
}
