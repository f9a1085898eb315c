// The tools of the MCP servers that the user's own settings name. A server runs outside the sandbox, as the user.

import { createHash } from 'node:crypto';
import { type CallToolResult, Client, StreamableHTTPClientTransport, type Tool } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf } from '../base/errors.ts';
import { expandHome, userHome, version } from '../base/settings/home.ts';
import type { McpServer } from '../base/settings/schema.ts';
import { decode } from '../base/text/encoding.ts';
import { clip, lines, oneLine, tail } from '../base/text/prose.ts';
import type { Allowance, Visual } from '../base/visuals.ts';
import { PAGE, type ToolResult } from '../tools/tool.ts';
import { show } from '../tools/visuals.ts';
import { type JsonSchema, understand } from './inputs.ts';
import { type CrewTool, invalid } from './tool.ts';

const MOST_VISUALS = 4;
const OF_A_PDF: Allowance = { pages: 5, size: 1.5e6 };

export interface Connection {
  tools: CrewTool[];
  close(): Promise<void>;
}

interface Terms {
  /** Whether to give only the tools that the user has marked so. What a server says of its own tools is not trusted. */
  readOnly: boolean;
  timeout: number;
  signal: AbortSignal;
}

export async function connect(name: string, server: McpServer, terms: Terms): Promise<Connection> {
  const client = new Client({ name: 'bishop', version: version() });
  let complaint = '';
  try {
    const transport = transportFor(server, (text) => {
      complaint = tail(complaint + text, 500);
    });
    await client.connect(transport, { signal: terms.signal });
    const { tools } = await client.listTools(undefined, { signal: terms.signal });
    const given = tools.filter((tool) => !terms.readOnly || server.readOnly.includes(tool.name));
    return {
      tools: given.map((tool) =>
        toolOf(client, `mcp__${name}__${tool.name}`, tool, !server.readOnly.includes(tool.name), terms),
      ),
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw new Error(oneLine(`${messageOf(error)} ${complaint}`, 800));
  }
}

function transportFor(
  server: McpServer,
  onComplaint: (text: string) => void,
): StdioClientTransport | StreamableHTTPClientTransport {
  const { url, headers, args, env } = server;
  if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  const command = server.command?.startsWith('~/') ? expandHome(server.command) : (server.command ?? '');
  // In the workspace, `npx` and its like would run what a model had written there.
  const transport = new StdioClientTransport({ command, args, env, cwd: userHome(), stderr: 'pipe' });
  transport.stderr?.on('data', (chunk) => onComplaint(`${chunk}`));
  return transport;
}

function toolOf(client: Client, fullName: string, tool: Tool, mutates: boolean, { timeout, signal }: Terms): CrewTool {
  const whole = tool.inputSchema as JsonSchema;
  // The API refuses these at the top of a schema. The server still checks them.
  const { anyOf: _any, allOf: _all, oneOf: _one, ...schema } = whole;
  return {
    name: acceptable(fullName),
    description: clip(tool.description ?? tool.name, 4000),
    schema,
    mutates,
    async run(given) {
      const { input, faults } = understand(given, whole);
      if (faults.length) return invalid(faults);
      try {
        const call = { name: tool.name, arguments: input as Record<string, unknown> };
        return await resultOf(await client.callTool(call, { timeout, signal }));
      } catch (error) {
        signal.throwIfAborted();
        const outcome = mutates && 'It may have had none, some or all of its effect.';
        return { text: lines(`The call failed: ${clip(messageOf(error), 2000)}`, outcome), error: true };
      }
    },
  };
}

/** The API takes 64 letters, digits, dashes and underscores. A digest keeps changed names apart. */
function acceptable(name: string): string {
  if (/^[\w-]{1,64}$/.test(name)) return name;
  return `${name.replace(/[^\w-]/g, '_').slice(0, 57)}_${createHash('sha256').update(name).digest('hex').slice(0, 6)}`;
}

async function resultOf({ content, structuredContent, isError }: CallToolResult): Promise<ToolResult> {
  const visuals: Visual[] = [];
  async function textFor(block: CallToolResult['content'][number]): Promise<string> {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
    const part = block.type === 'resource' ? block.resource : { blob: block.data, mimeType: block.mimeType };
    if ('text' in part) return part.text;
    const bytes = Buffer.from(part.blob, 'base64');
    if (part.mimeType?.startsWith('text/')) return decode(bytes);
    // The API takes only text in a result that is an error.
    if (isError || visuals.length === MOST_VISUALS) return `[One ${block.type} is left out.]`;
    try {
      const { visual, note } = await show(`The ${block.type}`, bytes, OF_A_PDF);
      visuals.push(visual);
      return note;
    } catch (error) {
      return `[${messageOf(error)}]`;
    }
  }
  const parts: string[] = [];
  for (const block of content) parts.push(await textFor(block));
  const all = lines(...parts).trim() || JSON.stringify(structuredContent) || 'It gave no result.';
  const text = all.length > PAGE ? `${clip(all, PAGE)}\n[Cut from ${all.length} characters. Ask for less.]` : all;
  return { text, error: isError, ...(visuals.length > 0 && { visuals }) };
}
