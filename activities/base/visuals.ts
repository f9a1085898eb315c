// Pictures and PDFs, as a model is shown them.
import { sum } from './lists.ts';
import { count } from './text/prose.ts';

export interface Visual {
  name: string;
  type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp' | 'application/pdf';
  /** In base64. */
  data: string;
  /** Of a PDF. */
  pages?: number;
}

/** So many pictures and pages together, and so many characters of base64. */
export interface Allowance {
  pages: number;
  size: number;
}

/** The API takes 32 MB a request, text included, and from some models no more than 100 pictures or pages. */
export const IN_A_REQUEST: Allowance = { pages: 100, size: 24e6 };

export const fitIn = (allowance: Allowance, visuals: Visual[]): boolean =>
  sum(visuals.map(({ pages = 1 }) => pages)) <= allowance.pages &&
  sum(visuals.map(({ data }) => data.length)) <= allowance.size;

/** What stands for one in text. */
export const captionOf = ({ name, pages }: Pick<Visual, 'name' | 'pages'>): string =>
  `${name} (${pages ? `a PDF of ${count(pages, 'page')}` : 'a picture'})`;
