// One call's journal, whole, as text.
import type Anthropic from '@anthropic-ai/sdk';
import type { Call, Entry } from '../../activities/record/journal.ts';
import { dollars, lines, paragraphs, plain } from '../../activities/text/prose.ts';
import { NAMES } from '../../workflows/crew.ts';
import { ink } from './style.ts';

const part = (heading: string, text: string): string =>
  lines(ink.bold(`── ${plain(heading)}`), plain(text).replace(/^(?=.)/gm, '  '));

function blockText(block: Anthropic.ContentBlockParam): string {
  if (block.type === 'tool_use') return `${block.name} ${JSON.stringify(block.input, null, 2)}`;
  if (block.type === 'thinking') return block.thinking && `(thinking) ${block.thinking}`;
  return block.type === 'text' ? block.text : '';
}

function entryText(entry: Entry, name: string): string {
  switch (entry.kind) {
    case 'opened':
      return paragraphs(
        part('System prompt', entry.system),
        part('Tools', entry.tools.map((tool) => tool.name).join(', ')),
        part('Brief', paragraphs(...entry.brief)),
      );
    case 'reply':
      return part(`${name} (${entry.stop}, ${dollars(entry.spend.usd)})`, lines(...entry.content.map(blockText)));
    case 'result':
      return part(entry.error ? 'Error' : 'Result', entry.text);
    case 'failure':
      return part('The request failed', entry.text);
    case 'resumed':
      return part('Resumed after an answer', entry.text);
    case 'compacted':
      return part(`Restarted from a summary, on ${entry.model}`, entry.summary);
  }
}

export function conversationView(call: Call, entries: Entry[]): string {
  const directives: number[] = JSON.parse(call.directives);
  const heading = `Call ${call.number}: ${NAMES[call.role]} (${call.role}), ${call.model}, ${dollars(call.cost_usd)}. Directives: ${directives.join(', ') || 'none'}.`;
  return paragraphs(ink.bold(plain(heading)), ...entries.map((entry) => entryText(entry, NAMES[call.role])));
}
