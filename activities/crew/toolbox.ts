// A role gets its own tools and no others, and every input is checked first.
import * as z from 'zod';
import { NAMES, type Role } from '../../workflows/crew.ts';
import { Blocked } from '../base/errors.ts';
import type { Limits, Settings } from '../base/settings/schema.ts';
import { bullets } from '../base/text/prose.ts';
import type { Hit } from '../record/search.ts';
import { networkAdviceFor } from '../sandbox/network-advice.ts';
import { readOnlyAdviceFor } from '../sandbox/read-only-advice.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { bashTool, DEFAULT_TIMEOUT_SECONDS } from '../tools/bash.ts';
import { SANDBOX_TOOLS, type SandboxToolName } from '../tools/table.ts';
import { handInTool } from './hand-in-tool.ts';
import { type Install, installTool } from './install-tool.ts';
import { changesWork, type ToolName, toolNamesOf } from './roles.ts';
import { type CrewTool, checked } from './tool.ts';

/** What a call's tools act on. */
export interface Surroundings {
  sandbox: Sandbox;
  settings: Settings;
  limits: Limits;
  install: Install;
  /** Searches the repository's other missions. */
  recall(query: string): Promise<Hit[]>;
  /** Tells the human something, without waiting for them. */
  remark(text: string): Promise<void>;
}

/** `handIn` is what this call must hand in. */
export function toolsFor(role: Role, handIn: z.ZodType, surroundings: Surroundings): CrewTool[] {
  const toolNamed = (name: ToolName): CrewTool => {
    if (name === 'ask') return askTool(role);
    if (name === 'install') return installTool(surroundings.sandbox, surroundings.install);
    if (name === 'recall') return recallTool(surroundings);
    return name === 'bash' ? commandTool(role, surroundings) : sandboxedTool(name, surroundings);
  };
  return [...toolNamesOf(role, surroundings.settings).map(toolNamed), handInTool(role, handIn, surroundings.sandbox)];
}

function sandboxedTool(name: SandboxToolName, surroundings: Surroundings): CrewTool {
  const { description, mutates, aliases, schema } = SANDBOX_TOOLS[name];
  return checked({ name, description, mutates, aliases }, schema(z), async (input) => {
    const result = await surroundings.sandbox.run({ name, input });
    await remarkOnBounds(surroundings);
    return result;
  });
}

async function remarkOnBounds({ sandbox, remark }: Pick<Surroundings, 'sandbox' | 'remark'>): Promise<void> {
  for (const text of sandbox.boundsHit.splice(0)) await remark(text);
}

/** Where the sandbox stopped a command, the model is told why. For a coder's download, so is the human. */
function commandTool(role: Role, { sandbox, settings, limits, remark }: Surroundings): CrewTool {
  const { description, mutates, aliases, schema } = bashTool;
  return checked(
    { name: 'bash', description, mutates, aliases },
    schema(z),
    async ({ command, cwd, timeout_seconds }) => {
      sandbox.refusedHosts.clear();
      const seconds = Math.min(timeout_seconds ?? DEFAULT_TIMEOUT_SECONDS, limits.commandMinutes * 60);
      const result = await sandbox.run({ name: 'bash', input: { command, cwd, timeout_seconds: seconds } }, seconds);
      await remarkOnBounds({ sandbox, remark });
      const network = changesWork(role)
        ? networkAdviceFor(settings, command, result, [...sandbox.refusedHosts])
        : undefined;
      if (network?.forHuman) await remark(network.forHuman);
      const advice = network?.forCoder ?? readOnlyAdviceFor(command, result.text, changesWork(role));
      return advice ? { ...result, text: `${result.text}\n[${advice}]` } : result;
    },
  );
}

function askTool(role: Role): CrewTool {
  const description = 'Ask the human one question. Your work waits, perhaps all night, until they answer.';
  const schema = z.object({ question: z.string().trim().min(1) });
  return checked({ name: 'ask', description, mutates: false }, schema, ({ question }) => {
    throw new Blocked('question', `${NAMES[role]} asks: ${question}`);
  });
}

/** A finding's proposed rule is in its title, so a model is given only its observation. */
function recallTool({ recall }: Surroundings): CrewTool {
  const description = "Search this repository's past missions: their goals, plans, review issues and debriefs.";
  const schema = z.object({ query: z.string().trim().min(1) });
  return checked({ name: 'recall', description, mutates: false }, schema, async ({ query }) => {
    const found = (await recall(query)).map(
      ({ kind, mission, title, excerpt }) =>
        `${mission ?? 'imported'}, ${kind}: ${kind === 'finding' ? '' : `${title}. `}${excerpt}`,
    );
    if (!found.length) return { text: 'Nothing in past missions matches.' };
    return { text: `From past missions (history, not rules):\n${bullets(found)}` };
  });
}
