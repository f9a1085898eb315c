// Records what the human says to a mission: answers and new directions.
import type { Caller, SharedActivities } from '../../../workflows/activities.ts';
import type { Answer } from '../../../workflows/contract.ts';
import type { Question } from '../../../workflows/status.ts';
import { dollars, lines, oneLine, plain, shellWord } from '../../base/text/prose.ts';
import { flush } from '../../record/database.ts';
import { addEvent, readHumanWords } from '../../record/events.ts';
import { type Mission, type MissionChange, questionsOf, updateUnlessEnded } from '../../record/missions.ts';
import { beginNewDay } from '../../record/spending.ts';
import type { Db } from '../../record/tables.ts';
import { unstash } from '../../record/texts.ts';
import { redeem } from '../../record/vouchers.ts';
import { asCaller } from '../caller.ts';
import { commandOptions, replaceCommands } from '../checks/commands.ts';
import type { Services } from '../services.ts';
import { indexGoal } from '../starting/register.ts';

/** Whether what comes through Temporal counts only if the owner has vouched for it in the record. */
export const needsProof = ({ exposed, settings }: Services): boolean => exposed && !settings.trustLocalUsers;

export function answers(services: Services): Pick<SharedActivities, 'answered' | 'steered' | 'ignored'> {
  const { db } = services;
  const record = async <Result>(
    caller: Caller,
    work: (tx: Db, mission: Mission) => Promise<Result>,
  ): Promise<Result> => {
    const result = await asCaller(db, caller, work);
    await flush(db);
    services.refreshFolder(caller.mission);
    return result;
  };
  const isOwners = async (tx: Db, mission: string, signal: Answer | string): Promise<boolean> =>
    (await redeem(tx, mission, signal)) || !needsProof(services);

  return {
    answered: ({ key, id, answer: sent, ...caller }) =>
      record(caller, async (tx, mission) => {
        const question = questionsOf(mission).find((open) => open.id === id);
        const answer = { ...sent, text: sent.text && (await unstash(tx, sent.text)) };
        if (question && (await isOwners(tx, mission.id, sent))) await takeAnswer(tx, mission, key, question, answer);
        else if (question) await hold(tx, mission.id, key, 'An answer', answerCommand(mission.id, id, answer));
        const words = await readHumanWords(tx, mission.id);
        return { closed: words.flatMap((word) => (word.signal === key && word.question?.id) || []) };
      }),

    steered: ({ key, text: sent, ...caller }) =>
      record(caller, async (tx, mission) => {
        if ((await readHumanWords(tx, mission.id)).some((word) => word.signal === key)) return { taken: true };
        const text = await unstash(tx, sent);
        const taken = await isOwners(tx, mission.id, sent);
        if (taken) await takeSteer(tx, mission, key, text);
        else await hold(tx, mission.id, key, 'A new direction', ['steer', mission.id, '--', text]);
        return { taken };
      }),

    ignored: ({ key, text, ...caller }) =>
      record(caller, async (tx, { id }) => void (await addEvent(tx, id, { kind: 'ignored', key, text }))),
  };
}

/** A blocked mission takes no room on its host, so it queues again. */
const awake = ({ state }: Mission): MissionChange => (state === 'blocked' ? { state: 'queued' } : {});

async function takeAnswer(tx: Db, mission: Mission, signal: string, asked: Question, answer: Answer): Promise<void> {
  const { text, accept, budgetUsd, by = 'a Temporal client' } = answer;
  const open = questionsOf(mission);
  // When the API fails, it fails every step that is working, and one cure does for all.
  const closed = open.filter(({ id, reason }) => id === asked.id || (reason === 'api' && asked.reason === 'api'));
  const said = [
    accept && asked.acceptable && 'Accepted as it stands.',
    budgetUsd && `The budget is now ${dollars(budgetUsd)}.`,
    commandOptions(answer).map(shellWord).join(' '),
    text,
  ];
  await replaceCommands(tx, mission.id, answer);
  for (const question of closed) {
    await addEvent(tx, mission.id, {
      kind: 'answered',
      step: question.step,
      text: `${oneLine(by)} answered: ${said.filter(Boolean).join(' ') || 'Go on.'}`,
      word: { text, by, accept, question, signal },
    });
  }
  if (asked.limit === 'day') await beginNewDay(tx);
  if (asked.reason === 'confirm') await indexGoal(tx, mission);
  await updateUnlessEnded(tx, mission.id, {
    ...awake(mission),
    ...grantedBy(asked, mission),
    questions: JSON.stringify(open.filter((question) => !closed.includes(question))),
    budget_usd: budgetUsd,
  });
}

function grantedBy({ reason, limit }: Question, { hours_grants, steps_grants }: Mission): MissionChange {
  if (limit === 'hours') return { hours_grants: hours_grants + 1 };
  if (limit === 'steps') return { steps_grants: steps_grants + 1 };
  if (limit === 'plans') return { crew_plans: 0 };
  return reason === 'confirm' ? { confirmed: 1 } : {};
}

export const recordSteer = (tx: Db, mission: string, text: string, signal?: string): Promise<boolean> =>
  addEvent(tx, mission, { kind: 'steered', text: `New direction: ${text}`, word: { text, signal } });

async function takeSteer(tx: Db, mission: Mission, signal: string, text: string): Promise<void> {
  await recordSteer(tx, mission.id, text, signal);
  await updateUnlessEnded(tx, mission.id, { ...awake(mission), questions: '[]' });
}

const answerCommand = (
  mission: string,
  question: string,
  { text, accept, budgetUsd, ...commands }: Answer,
): string[] => [
  ...['answer', mission, '--question', question],
  ...(accept ? ['--accept'] : []),
  ...(budgetUsd ? ['--budget', `${budgetUsd}`] : []),
  ...commandOptions(commands),
  ...(text ? ['--', text] : []),
];

/** What may not be the owner's does nothing. They confirm it by saying it themselves. */
async function hold(tx: Db, mission: string, key: string, what: string, command: string[]): Promise<void> {
  const text = lines(
    `${what} came through Temporal, which other users of this machine can reach. If it was yours, confirm it with:`,
    `bishop ${command.map((word) => shellWord(plain(word))).join(' ')}`,
  );
  await addEvent(tx, mission, { kind: 'unconfirmed', key, text });
}
