import { parseDocument } from 'yaml';

/** The fields in the header of a Markdown file, as text, and what follows the header. */
export function frontMatterOf(markdown: string): { field(name: string): string; body: string } {
  const [, header = '', body = ''] = /^---\s*\n(.*?)\n---\s*(?:\n(.*))?$/s.exec(markdown) ?? ['', '', markdown];
  // A description often has a bare colon in it, which YAML forbids and other agents accept.
  const quoted = header.replace(/(?<=^description: +)[^\s"'|>].*: .*/m, (text) => JSON.stringify(text));
  const document = parseDocument(quoted, { schema: 'failsafe' });
  return { field: (name) => `${document.get(name) ?? ''}`, body };
}
