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
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Limits } from '../settings/schema.ts';
import { bullets, oneLine } from '../text/prose.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../tools/bash.ts';
import { type InputOf, MUTATING, TOOLS, type ToolName } from '../tools/definitions.ts';
import type { ToolCall } from '../tools/protocol.ts';
import { CREW } from './roles.ts';

type CheckedCall = { [Name in ToolName]: { name: Name; input: InputOf<Name> } }[ToolName];

const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|(could ?n.t|could not|unable to|failed to) (resolve (host|address)|lookup address)|name resolution|name or service not known|network is unreachable|dial (tcp|udp)|dns error|from versions: none|network allowlist|(tunnel|proxy|CONNECT).{0,40}403|\bE403\b/i;
const WHY_NO_NETWORK =
  '[The sandbox blocks the network, so nothing can be downloaded or installed. The human has been told how to allow it. ' +
  'Work with what is installed, and say in your hand-in what you needed.]';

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
    const result = await sandbox.run({ name: 'bash', input: { ...call.input, timeout_seconds } });
    return lease.settings.sandbox.enabled && NO_NETWORK.test(result.text)
      ? explainNoNetwork(lease, sandbox, result)
      : result;
  }

  return {
    async run({ name, input }) {
      if (name === submit) {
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

async function explainNoNetwork(lease: Lease, { unlistedHosts }: Sandbox, result: ToolResult): Promise<ToolResult> {
  const line = lease.settings.sandbox.registries
    ? `"sandbox": { "hosts": ${JSON.stringify([...unlistedHosts].slice(0, 10))} }`
    : '"sandbox": { "registries": true }';
  if (lease.settings.sandbox.registries && !unlistedHosts.size) return result;
  const text = `A coder's command could not reach the network. To let coders install packages, add to config.json: ${line}`;
  await lease.write({}, (tx) => addEvent(tx, lease.mission.id, { kind: 'remark', key: 'network', text }));
  return { ...result, text: `${result.text}\n${WHY_NO_NETWORK}` };
}
