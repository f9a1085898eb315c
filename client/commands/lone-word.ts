// `answer` and `steer` take an id, words, or both, so one argument could be either.
import { InputError } from '../../activities/base/errors.ts';
import { lines, shellWord } from '../../activities/base/text/prose.ts';
import { hasWords } from '../../activities/record/ids.ts';
import type { MissionStatus } from '../../activities/record/missions.ts';

type Listed = Pick<MissionStatus, 'id' | 'question' | 'endedAt'>;

export interface Use {
  command: 'answer' | 'steer';
  /** With an option, the command is whole without any words. */
  hasOption?: boolean;
}

export interface Meant {
  id?: string;
  text?: string;
}

const YES_OR_NO = /^(yes|yep|yeah|ok|okay|no)$/i;
/** A count or a budget. An id's date is longer, and its first serial numbers begin with a zero. */
const AMOUNT = /^[1-9]\d{0,5}$/;
const SHORTEST_FRAGMENT = 3;

export const looksLikeId = (word: string): boolean => /^(bishop\/)?mission-\S*$/.test(word);

/** A long record has nearly every short word somewhere in an id, so not every match is a name. */
function missionsNamed(part: string, missions: Listed[], { command, hasOption }: Use): Listed[] {
  const wordsAreLikely = command === 'answer' && !hasOption;
  if (YES_OR_NO.test(part) || (wordsAreLikely && AMOUNT.test(part))) return [];
  const whole = missions.filter(({ id }) => hasWords(id, part));
  if (whole.length || wordsAreLikely || part.length < SHORTEST_FRAGMENT) return whole;
  return missions.filter(({ id }) => id.toLowerCase().includes(part.toLowerCase()));
}

/** A word that names a mission is never sent as words, since it would act on a mission that was not meant. */
export function readLoneWord(word: string, missions: Listed[], use: Use): Meant {
  const { command, hasOption } = use;
  // It may be the branch's name, or the id of a workflow that a Schedule started.
  const part = word.replace(/^bishop\//, '').replace(/(?<=\d):(?=\d)/g, '');
  if (looksLikeId(word) || missions.some(({ id }) => id === word || id === part)) return { id: word };
  const [named, ...alsoNamed] = missionsNamed(part, missions, use);
  if (!named) return { text: word };

  const [open, ...alsoOpen] = missions.filter(({ question, endedAt }) => (command === 'answer' ? question : !endedAt));
  // Words alone need exactly one mission to go to.
  if (hasOption || !open || alsoOpen.length) return { id: word };
  const wantsWords = command === 'answer' && open.question?.reason === 'question';
  if (named === open && !alsoNamed.length && !wantsWords) return { id: word };
  throw new InputError(
    lines(
      `"${word}" could be a mission or your words, so nothing was sent.`,
      `For the mission: bishop ${command} ${named.id} "your words"`,
      `For the word:    bishop ${command} ${open.id} ${shellWord(word)}`,
    ),
  );
}
