// The original harness's Markdown: entries under `###` headings, with fields named in bold.
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString as textOf } from 'mdast-util-to-string';

export interface MarkdownEntry {
  heading: string;
  /** The `##` heading that it is under, in lower case. */
  section: string;
  /** By name in lower case. An empty field is left out. */
  fields: Map<string, string>;
}

const startOf = (node: Nodes): number => node.position?.start.offset ?? 0;
const endOf = (node: Nodes): number => node.position?.end.offset ?? 0;

function descendants(node: Nodes): Nodes[] {
  return [node, ...('children' in node ? node.children.flatMap(descendants) : [])];
}

/** Only `names` begin a field, so other bold words stay in the value that they are part of. */
export function entriesIn(source: string, names: string[]): MarkdownEntry[] {
  const entries: MarkdownEntry[] = [];
  let section = '';
  let entry: MarkdownEntry | undefined;
  let field: { name: string; from: number } | undefined;
  const endField = (at: number): void => {
    const raw = source.slice(field?.from, at).replace(/<!--[\s\S]*?-->/g, '');
    const value = raw
      .replace(/^\s*:/, '')
      .trim()
      .replace(/\n\s*[-*_]{3,}$/, '')
      .trim()
      .replace(/^ {1,2}/gm, '');
    if (field && !/^[—–-]?$/.test(value)) entry?.fields.set(field.name, value);
    field = undefined;
  };

  for (const node of descendants(fromMarkdown(source))) {
    const lineStart = source.lastIndexOf('\n', startOf(node)) + 1;
    // A `---` straight under a field turns that field into a heading of the other kind, which is not one of these.
    if (node.type === 'heading' && node.depth <= 3 && source[startOf(node)] === '#') {
      endField(lineStart);
      if (node.depth < 3) section = textOf(node).trim().toLowerCase();
      entry = node.depth === 3 ? { heading: textOf(node).trim(), section, fields: new Map() } : undefined;
      if (entry) entries.push(entry);
    } else if (node.type === 'strong' && /^\s*([-*+]\s+)?$/.test(source.slice(lineStart, startOf(node)))) {
      const name = textOf(node).replace(/:\s*$/, '').trim().toLowerCase();
      if (!names.includes(name)) continue;
      endField(lineStart);
      field = { name, from: endOf(node) };
    }
  }
  endField(source.length);
  return entries;
}
