// Cuts text into the terms that search matches. It is done here, so that both databases find the same things.

/** Scripts that put no spaces between words. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => `\\p{scx=${script}}`)
  .join('');
const WORD = new RegExp(`(?:(?=[${UNSPACED}])\\p{L})+|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, 'gu');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
/** Where `parseHTTPHeader2` comes apart. */
const JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L}{3})(?=\p{N})|(?<=\p{N})(?=\p{Lu})/u;
const LONGEST_TERM = 60;

/** A word matches a text that has it whole, or has all its parts. */
export interface Word {
  whole: string;
  parts: string[];
}

const withoutAccents = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize();

const term = (text: string): string => text.toLowerCase().slice(0, LONGEST_TERM).toWellFormed();

/** The parts of an identifier are its words. Those of unspaced text are its pairs of characters. */
function partsOf(word: string): string[] {
  if (!IS_UNSPACED.test(word)) return word.split(JOINT);
  const characters = [...word];
  return characters.length > 1 ? characters.slice(1).map((next, i) => characters[i] + next) : characters;
}

export const wordsIn = (text: string): Word[] =>
  (withoutAccents(text).match(WORD) ?? [])
    .filter((word) => /[\p{L}\p{N}]/u.test(word))
    .map((word) => ({ whole: term(word), parts: partsOf(word).map(term) }));

/** All that a text can be found by. One character can be a word in unspaced text. */
export const termsIn = (text: string): string =>
  wordsIn(text)
    .flatMap(({ whole, parts }) => [...new Set([...(IS_UNSPACED.test(whole) ? parts.join('') : [whole]), ...parts])])
    .join(' ');
