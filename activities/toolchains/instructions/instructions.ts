// What a team has written for its coding agents. All of it comes from the commit, and none from outside the repository.
import { posix } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { decode } from '../../base/text/encoding.ts';
import { oneLine } from '../../base/text/prose.ts';
import { type Guide, skillsIn } from './skills.ts';

const INSTRUCTIONS = /^(?<folder>(?:.*\/)??)(agents\.md|(\.claude\/)?claude\.md)$/i;
const RULES = /^(?<folder>(?:.*\/)?)\.claude\/rules\/.*\.md$/i;
const MOST_CHARACTERS = 200_000;
const MOST_HOPS = 5;

export interface Guidance {
  /** Given whole: AGENTS.md, CLAUDE.md, the rules, and what those import. */
  instructions: { name: string; text: string }[];
  /** Offered by name, for a role to read when they apply. */
  guides?: Guide[];
}

/** `app` is the folder of the app, if it is not at the top. */
export async function readGuidance(
  files: string[],
  readFiles: (paths: string[]) => Promise<Map<string, Buffer>>,
  app: string = '',
): Promise<{ guidance: Guidance; remarks: string[] }> {
  async function read(paths: string[]): Promise<Map<string, string>> {
    const contents = await readFiles(paths);
    return new Map([...contents].map(([path, bytes]) => [path, decode(bytes).trim()]));
  }
  const applying = [INSTRUCTIONS, RULES].flatMap((kind) =>
    files.filter((path) => {
      const folder = kind.exec(path)?.groups?.folder;
      return folder !== undefined && `${app}/`.startsWith(folder);
    }),
  );
  const [{ texts, unfollowed }, skills] = await Promise.all([
    withImports(applying, files, read),
    skillsIn(files, read),
  ]);
  const { instructions, leftOut } = asManyAsFit(texts);
  const guides = [
    ...skills,
    ...leftOut.map((path) => ({ path, about: "More of the project's instructions, too long to be given here." })),
  ];
  const remarks = [
    ...unfollowed,
    ...leftOut.map((path) => `${oneLine(path)} would make every brief too long, so the crew is only told where it is.`),
    ...(files.includes('.mcp.json')
      ? [
          "Bishop never starts the servers in a repository's .mcp.json. To use one, add it to `mcpServers` in your config.json.",
        ]
      : []),
  ];
  return { guidance: { instructions, guides }, remarks };
}

async function withImports(
  first: string[],
  files: string[],
  read: (paths: string[]) => Promise<Map<string, string>>,
): Promise<{ texts: Map<string, string>; unfollowed: string[] }> {
  const texts = await read(first);
  const unfollowed = new Set<string>();
  for (let [latest, hops] = [texts, 0]; latest.size && hops < MOST_HOPS; hops += 1) {
    const wanted = new Set<string>();
    for (const [from, text] of latest) {
      for (const mention of mentionsIn(text)) {
        const path = fileNamed(mention, from, files);
        if (path && !texts.has(path)) wanted.add(path);
        if (!path && /\.md$/i.test(mention))
          unfollowed.add(
            oneLine(`${from} imports ${mention}, which is not in the commit, so the crew does not get it.`),
          );
      }
    }
    latest = await read([...wanted]);
    for (const [path, text] of latest) texts.set(path, text);
  }
  return { texts, unfollowed: [...unfollowed].slice(0, 5) };
}

/** Each `@path` outside code, less the punctuation around it. A backslash keeps a space in a name. */
function mentionsIn(markdown: string): string[] {
  const prose = markdown.replace(/^[ \t]*(```|~~~)[\s\S]*?^[ \t]*\1|`[^`\n]*`/gm, ' ');
  const mentions = prose.match(/(?<=(?:^|[\s(*])@)(?:\\ |\S){1,300}/g) ?? [];
  return [...new Set(mentions.map((mention) => mention.replace(/(#.*|[.,;:!?)*]+)$/, '').replaceAll('\\ ', ' ')))];
}

/** A path starts from the file that names it, or failing that from the top. Its author's disk may have ignored case. */
function fileNamed(mention: string, from: string, files: string[]): string | undefined {
  if (mention.startsWith('/')) return undefined;
  const places = [posix.join(posix.dirname(from), mention), posix.normalize(mention)];
  const looseMatch = (place: string): string | undefined =>
    files.find((path) => path.length === place.length && path.toLowerCase() === place.toLowerCase());
  return places.find((place) => files.includes(place)) ?? places.map(looseMatch).find(Boolean);
}

/** The files at the top are always given. CLAUDE.md is often a link to AGENTS.md, or a copy, and is then given once. */
function asManyAsFit(texts: Map<string, string>): Guidance & { leftOut: string[] } {
  const instructions: Guidance['instructions'] = [];
  const leftOut: string[] = [];
  let room = MOST_CHARACTERS;
  for (const [name, text] of texts) {
    if (!text || text.includes('\0') || instructions.some((given) => given.text === text)) continue;
    const isAtTop = INSTRUCTIONS.exec(name)?.groups?.folder === '';
    if (isAtTop && text.length > MOST_CHARACTERS)
      throw new InputError(
        `${name} is longer than ${MOST_CHARACTERS} characters, and every call would pay to read it.`,
      );
    if (isAtTop || text.length <= room) {
      instructions.push({ name, text });
      room -= text.length;
    } else leftOut.push(name);
  }
  return { instructions, leftOut };
}
