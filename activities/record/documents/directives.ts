import { NAMES } from '../../../workflows/crew.ts';
import { inHome } from '../../settings/home.ts';
import { code, prose } from '../../text/markdown.ts';
import { bullets, paragraphs } from '../../text/prose.ts';
import { activeDirectives, type Directive } from '../directives.ts';
import type { Db } from '../tables.ts';
import { writeDocument } from './folder.ts';

export async function writeDirectives(db: Db): Promise<void> {
  const directives = await activeDirectives(db);
  const line = ({ id, role, rule }: Directive): string =>
    `**${id}**${role ? ` (${NAMES[role]} only)` : ''}: ${prose(rule)}`;
  const scopes = [...new Set(directives.map(({ repository }) => repository ?? ''))].sort();
  const sections = scopes.map((scope) =>
    paragraphs(
      `## ${scope ? code(scope) : 'Every repository'}`,
      bullets(directives.filter(({ repository }) => (repository ?? '') === scope).map(line)),
    ),
  );
  const about = 'The rules in force. This page is a view of the record: change them with `bishop directives`.';
  writeDocument(inHome('directives.md'), paragraphs('# Directives', about, ...sections));
}
