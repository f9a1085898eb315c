// Dispatch: a role gets its own tools and no others, and every input is checked first.
import type Anthropic from '@anthropic-ai/sdk';
import * as z from 'zod';
import { explain } from '../../workflows/contract.ts';
import { NAMES, type Role } from '../../workflows/crew.ts';
import type { Toolbox } from '../conversation/loop.ts';
import { Blocked } from '../errors.ts';
import type { Lease } from '../missions/lease.ts';
import { addEvent } from '../record/events.ts';
import type { ToolResult } from '../record/journal.ts';
import { search } from '../record/search.ts';
import { refusalOf } from '../sandbox/refusals.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Limits } from '../settings/schema.ts';
import { bullets, oneLine } from '../text/prose.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../tools/bash.ts';
import { type InputOf, MUTATING, TOOLS, type ToolName } from '../tools/definitions.ts';
import type { ToolCall } from '../tools/protocol.ts';
import { CREW } from './roles.ts';

type CheckedCall = { [Name in ToolName]: { name: Name; input: InputOf<Name> } }[ToolName];

const HAND_IN_ALONE =
  'Not taken, because this turn also had a question or a second hand-in. Hand in once, with all of it.';

export function toolsOf(role: Role): Anthropic.Tool[] {
  const { tools, handIn } = CREW[role];
  return [...tools.map((name) => ({ name, ...TOOLS[name] })), handIn].map(({ name, description, input }) => {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: 'input' });
    return { name, description, input_schema: { ...schema, type: 'object' } };
  });
}

export function toolboxFor(role: Role, lease: Lease, sandbox: Sandbox, limits: Limits, handIn: z.ZodType): Toolbox {
  const {
    tools,
    handIn: { name: submit },
  } = CREW[role];
  const invalid = (error: z.ZodError): ToolResult => ({
    text: `Invalid input, so nothing was done. ${explain(error)}`,
    error: true,
  });

  async function dispatch(call: CheckedCall): Promise<ToolResult> {
    if (call.name === 'ask') throw new Blocked('question', `${NAMES[role]} asks: ${call.input.question}`);
    if (call.name === 'recall') return recall(lease, call.input.query);
    if (call.name !== 'bash') return sandbox.run(call satisfies ToolCall);
    const timeout_seconds = Math.min(call.input.timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS, limits.commandMinutes * 60);
    return runCommand(lease, sandbox, { ...call.input, timeout_seconds });
  }

  return {
    async run({ name, input }, turn) {
      if (name === submit) {
        // Otherwise one verdict could erase another, or work could be handed in before its question was answered.
        const rival =
          turn.filter((use) => use.name === submit || (use.name === 'ask' && tools.includes('ask'))).length > 1;
        if (rival) return { text: HAND_IN_ALONE, error: true };
        const parsed = handIn.safeParse(input);
        return parsed.success ? { text: 'Handed in.', handIn: parsed.data } : invalid(parsed.error);
      }
      const tool = tools.find((own) => own === name);
      if (!tool)
        return {
          text: `You have no tool named ${oneLine(name)}. Yours are: ${[...tools, submit].join(', ')}.`,
          error: true,
        };
      const parsed = TOOLS[tool].input.safeParse(input);
      return parsed.success ? dispatch({ name: tool, input: parsed.data } as CheckedCall) : invalid(parsed.error);
    },
    changesThings: (name) => MUTATING.includes(name) && tools.some((own) => own === name),
    warmUp() {
      // The diff in its brief is usually all that the reviewer reads, so its sandbox waits to be needed.
      if (tools.length && role !== 'reviewer') sandbox.warmUp();
    },
  };
}

/** A finding's proposed rule is in its title, so a model is given only its observation. */
async function recall({ db, mission }: Lease, query: string): Promise<ToolResult> {
  const hits = (await search(db, query, mission.repository, 12)).filter((hit) => hit.mission !== mission.id);
  const found = hits.map(
    ({ kind, mission, title, excerpt }) =>
      `${mission ?? 'imported'}, ${kind}: ${kind === 'finding' ? '' : `${title}. `}${excerpt}`,
  );
  return {
    text: found.length
      ? `From past missions (history, not rules):\n${bullets(found)}`
      : 'Nothing in past missions matches.',
  };
}

/** Where the sandbox stopped a download, the coder is told why, and the human, once, how to allow it. */
async function runCommand(lease: Lease, sandbox: Sandbox, input: InputOf<'bash'>): Promise<ToolResult> {
  sandbox.refusedHosts.clear();
  const result = await sandbox.run({ name: 'bash', input });
  const refusal = refusalOf(lease.settings, input.command, result, [...sandbox.refusedHosts]);
  if (!refusal) return result;
  const text = refusal.forHuman;
  if (text)
    await lease.write({}, (tx) => addEvent(tx, lease.mission.id, { kind: 'remark', key: text.slice(-500), text }));
  return { ...result, text: `${result.text}\n[${refusal.forCoder}]` };
}
