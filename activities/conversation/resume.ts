// Picks up a call that a kill or a block interrupted.
import type { Effort } from '../base/settings/schema.ts';
import { paragraphs } from '../base/text/prose.ts';
import type { HumanWord } from '../record/events.ts';
import type { Entry } from '../record/journal.ts';
import { summarise } from './compaction.ts';
import { type Conversation, write } from './conversation.ts';

const UNKNOWN_OUTCOME =
  'Outcome unknown: the harness was restarted while this call ran. It may have had none, some or all of its effect, ' +
  'and background processes are gone. Check before you repeat it.';
const RESTARTED = 'Your sandbox was restarted. Your files are as you left them, but background processes are gone.';

/** `words` are what the human has said to this call. `choice` is the role's model as the settings now have it. */
export async function resume(
  conversation: Conversation,
  words: HumanWord[],
  choice: { model: string; effort: Effort },
): Promise<void> {
  const { transcript, tools } = conversation;
  const postponed = transcript.entries.at(-1)?.kind === 'postponed';
  const [cutOff] = transcript.runnable && !postponed ? transcript.pending : [];
  const news = words.filter(({ id }) => id > transcript.heard);
  const said = paragraphs(...news.map(({ text }) => text));
  // A postponed call is about to run, and the journal must stop saying that it has not.
  const heard = news.at(-1)?.id ?? (postponed ? transcript.heard : undefined);

  const wasAsking = cutOff?.name === 'ask' && news.some(({ question }) => !question || question.reason === 'question');
  if (cutOff && wasAsking) await write(conversation, { kind: 'result', id: cutOff.id, text: said });
  else if (cutOff && tools.some(({ name, mutates }) => name === cutOff.name && mutates)) {
    await write(conversation, { kind: 'result', id: cutOff.id, text: UNKNOWN_OUTCOME, error: true });
  }
  if (heard !== undefined)
    await write(conversation, { kind: 'resumed', heard, text: said && !wasAsking ? `The human says: ${said}` : '' });
  if (!transcript.handIn && mayHaveProcesses(transcript.entries))
    await write(conversation, { kind: 'notice', about: 'restart', text: RESTARTED });
  // The human has changed the model, perhaps because the API refused it. Thinking blocks do not carry over.
  if (heard !== undefined && choice.model !== transcript.model && !transcript.pending.length && !transcript.batch) {
    await write(conversation, { kind: 'compacted', ...choice, summary: summarise(transcript) });
  }
}

/** Whether a command has been asked for since the model was last told that its processes are gone. */
export function mayHaveProcesses(entries: Entry[]): boolean {
  const told = entries.findLastIndex((entry) => 'text' in entry && [RESTARTED, UNKNOWN_OUTCOME].includes(entry.text));
  const blocks = entries.slice(told + 1).flatMap((entry) => (entry.kind === 'reply' ? entry.content : []));
  return blocks.some((block) => block.type === 'tool_use' && block.name === 'bash');
}
