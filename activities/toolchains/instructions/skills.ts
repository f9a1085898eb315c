// A repository's skills, by name and description.
import { posix } from 'node:path';
import { oneLine } from '../../base/text/prose.ts';

/** A file that is worth reading for some tasks. */
export interface Guide {
  path: string;
  about: string;
}

const SKILL = /^\.(claude|agents)\/skills\/.+\/skill\.md$/i;
/** What may be a link to a skill's folder. */
const LINK = /^\.(claude|agents)\/skills\/[\w-]+$/;
const MOST_SKILLS = 200;

export async function skillsIn(
  files: string[],
  read: (paths: string[]) => Promise<Map<string, string>>,
): Promise<Guide[]> {
  const paths = files.flatMap((path) => (SKILL.test(path) ? path : LINK.test(path) ? `${path}/SKILL.md` : []));
  const skills = new Map<string, Guide>();
  for (const [path, text] of await read(paths.slice(0, MOST_SKILLS))) {
    // Most repositories have no skills, and their launch need not load a YAML parser.
    const { field, body } = (await import('./front-matter.ts')).frontMatterOf(text);
    // Such a skill is for a human to start: a deployment, say.
    if (field('disable-model-invocation') === 'true') continue;
    const name = oneLine(field('name') || posix.basename(posix.dirname(path)), 64);
    const description = oneLine(field('description') || body.trim().replace(/\n.*/s, ''), 1024);
    if (!skills.has(name)) skills.set(name, { path, about: `The skill ${name}. ${description}` });
  }
  return [...skills.values()];
}
