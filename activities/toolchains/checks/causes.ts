// Tells a failure that the sandbox caused from a fault of the project's, and words the fix.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { settingsPath } from '../../base/settings/load.ts';
import { userGit } from '../../git/git.ts';
import { ignoredIn } from '../../git/work-tree.ts';
import type { Workspace } from '../../git/workspace.ts';
import { lineAllowing } from '../../sandbox/hosts.ts';
import { textsOnDisk } from '../project.ts';

export interface Symptoms {
  /** The plain commands that were run. */
  commands: string[];
  /** What the failures said, or else the end of the log. Passing tests may print anything. */
  said: string;
  /** Whether tests or diagnostics were found in the log. */
  hasResults: boolean;
  /** The hosts that the proxy turned down during the run. */
  refused: string[];
}

const UNRESOLVED =
  /(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|resolve host:?|dial tcp: lookup|UnknownHostException:|Failed to resolve|open TCP connection to|Unknown host) '?([\w-]+(?:\.[\w-]+)+)/g;
/** Names that lead nowhere outside the sandbox either. */
const NO_SUCH_HOST = /\.(invalid|test|example|localhost)$/;
const NO_NETWORK = /Temporary failure in name resolution|Network is unreachable|ENETUNREACH/i;
const REFUSED = /ECONNREFUSED|connection refused|(not|n't) connect/i;
/** Postgres, MySQL, Redis, MongoDB, RabbitMQ, Elasticsearch and memcached. Any other port may be the project's own. */
const SERVICE_PORT = /(?<=localhost:|127\.0\.0\.1:|::1\]?:|port |, )(5432|3306|6379|27017|5672|9200|11211)\b/;
const SOCKET = /(?:connect|ENOENT|No such file).*?((?:\/var)?\/run\/[\w./-]+)/i;
const NO_PROGRAM =
  /^(?:\S*sh|make(?:\[\d+\])?|\S*env|\S+(?=: (?:line )?\d+:)): (?:(?:line )?\d+: )?(?:exec: )?['‘]?(?:(?:\.venv|node_modules|vendor)\/\.?bin\/)?([\w+-][\w.+-]*)['’]?: (?:(?:command )?not found|No such file or directory)$|^error: (?:no such command: `|'cargo-)([\w-]+)|Executable `(\S+)` not found/m;
const NO_FILE =
  /ENOENT|No such file|not found|(cannot|could not|couldn't|unable to) (find|open|read|load)|does not exist/i;
const UPWARD = /^(\.\.?\/)+/;
/** Set-up makes these, and a copy would be no fix. */
const INSTALLED = /(^|\/)(node_modules|\.?venv|vendor|target|__pycache__)\//;

const linesWith = (pattern: RegExp, text: string): string[] => text.split('\n').filter((line) => pattern.test(line));
const addToSettings = (line: string | undefined): string => `add to ${settingsPath()}: ${line}`;

export async function causeOf(tree: Workspace, symptoms: Symptoms): Promise<string | undefined> {
  return networkCause(symptoms) ?? programCause(symptoms) ?? (await fileCause(tree, symptoms));
}

function networkCause({ said, refused }: Symptoms): string | undefined {
  const unresolved = [...said.matchAll(UNRESOLVED)].map(([, host = '']) => host);
  const blamed = refused.filter(
    (host) => said.includes(host.replace(/:\d+$/, '')) || /\b403\b|proxy|tunnel/i.test(said),
  );
  const hosts = [...new Set([...unresolved, ...blamed])].filter(
    (host) => !NO_SUCH_HOST.test(host.replace(/:\d+$/, '')),
  );
  const line = lineAllowing(hosts.slice(0, 10));
  if (line)
    return `It needs ${hosts.slice(0, 10).join(', ')}, which the sandbox keeps out. To allow that, ${addToSettings(line)}`;
  if (!unresolved.length && NO_NETWORK.test(said))
    return `It needs the network, which the sandbox keeps out. To allow a host, ${addToSettings('"sandbox": { "hosts": ["HOST"] }')}`;
  const socket = SOCKET.exec(said)?.[1];
  if (socket && /sock|PGSQL/.test(socket))
    return `It needs the socket ${socket}, which the sandbox hides. To show it, ${addToSettings('"sandbox": { "unixSockets": true }')}`;
  const port = SERVICE_PORT.exec(linesWith(REFUSED, said).join('\n'))?.[0];
  if (port)
    return `It needs a server on port ${port} of this machine, which the sandbox keeps out. To allow that, ${addToSettings(`"sandbox": { "hosts": ["localhost:${port}"] }`)}`;
  return undefined;
}

export const programMissingIn = (log: string): string | undefined => NO_PROGRAM.exec(log)?.slice(1).find(Boolean);

function programCause({ said, hasResults, commands }: Symptoms): string | undefined {
  const program = programMissingIn(said);
  // A test may well be about a program that is not there.
  const isCalled = commands.some((command) => command.split(' ')[0] === program);
  if (!program || (hasResults && !isCalled)) return undefined;
  return `The sandbox has no program named ${program}. Put it on the PATH of the shell that starts Bishop, or have set-up install it.`;
}

async function fileCause({ repo, checkouts }: Workspace, { said, commands }: Symptoms): Promise<string | undefined> {
  const [checkout] = checkouts;
  if (!checkout) return undefined;
  // A bare repository has no such files.
  const ignored = await ignoredIn(userGit(checkout)).catch(() => []);
  const complaints = linesWith(NO_FILE, said);
  const wordsIn = (texts: string[]): string[] => texts.flatMap((text) => text.match(/[\w@./-]+/g) ?? []);
  const missed = wordsIn(complaints).map((word) => word.replace(UPWARD, ''));
  const modules = wordsIn(linesWith(/find module|No module named/, said)).map((word) => word.replace(UPWARD, ''));
  const isMissed = (path: string): boolean => {
    if (path.endsWith('/')) return missed.some((word) => word.startsWith(path) && existsSync(join(checkout, word)));
    const name = posix.basename(path);
    if (name.startsWith('.env'))
      return (
        [...missed, ...wordsIn(commands)].some((word) => word === name || word === path) ||
        setsMissingVariable(checkout, path, said)
      );
    const imported = /^(.*)\.([cm]?[jt]s|json|py)$/.exec(path)?.[1];
    // A file with no extension has the name of an ordinary word.
    return (/[./]/.test(path) && missed.includes(path)) || (!!imported && modules.includes(imported));
  };
  const wanted = ignored.filter((path) => !INSTALLED.test(path) && isMissed(path) && !existsSync(join(repo, path)));
  if (!wanted.length) return undefined;
  const copy = wanted.slice(0, 10).map((path) => path.replace(/\/$/, ''));
  const line = `"repositories": ${JSON.stringify({ [checkout]: { copy } })}`;
  return `It needs ${copy.join(', ')}, which your checkout has and git ignores. Have set-up make that, or ${addToSettings(line)}`;
}

/** Libraries that load a .env file say nothing when it is not there. The failure then names one of its variables. */
function setsMissingVariable(checkout: string, path: string, said: string): boolean {
  const names =
    textsOnDisk(checkout)
      .text(path)
      .match(/(?<=^(export )?)[A-Z][A-Z\d_]{2,}(?= *=)/gm) ?? [];
  const complaints = linesWith(/missing|required|not (set|defined|found)|must be|KeyError/i, said);
  return complaints.some((line) => line.split(/\W+/).some((word) => names.some((name) => name === word)));
}
