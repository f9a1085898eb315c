// run, continue and watch.
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { InputError, messageOf } from '../../activities/base/errors.ts';
import { decodeExactly } from '../../activities/base/text/encoding.ts';
import { lines, paragraphs, shellWord } from '../../activities/base/text/prose.ts';
import { isUrl } from '../../activities/git/address.ts';
import { TEXT_LIMIT } from '../../workflows/contract.ts';
import { attend } from './attend.ts';
import { looksLikeId } from './lone-word.ts';
import { EXIT, type Session } from './session.ts';

export interface RunOptions {
  file?: string[];
  attach?: string[];
  repo?: string;
  after?: string;
  by?: string;
  pr?: boolean;
  uncommitted?: boolean;
  base?: string;
  test?: string;
  setup?: string;
  check?: Record<string, string>;
  budget?: number;
  model?: Record<string, string>;
  reviewPlan?: boolean;
  detach?: boolean;
}

export async function run(
  session: Session,
  text: string | undefined,
  { file: files = [], attach, budget, detach, ...options }: RunOptions,
): Promise<number> {
  if (text === undefined && !files.length)
    throw new InputError('Say what to do: bishop run "goal", or bishop run --file goal.md');
  const goal = paragraphs(text, ...(await Promise.all([...new Set(files)].map(readGoal))));
  const bishop = await session.bishop();
  const { base, test, setup, reviewPlan, after, pr, uncommitted } = options;
  const repo = options.repo ?? (after === undefined ? '.' : (await bishop.status(after)).repo);
  const status = await bishop.run({
    goal,
    attach,
    repo,
    base,
    test,
    setup,
    checks: options.check,
    reviewPlan,
    after: after && (await bishop.resolve(after)),
    by: options.by,
    pr,
    uncommitted,
    models: options.model,
    budgetUsd: budget,
  });
  // Launch has already printed the terms of a mission on this machine.
  const toldTerms = !isUrl(repo) && !!status.host && !after;
  if (!detach)
    return attend(session, status.id, ({ kind }) => kind === 'started' || (toldTerms && kind === 'prepared'));
  session.result(status, () => `Follow it with: bishop watch ${status.id}`);
  return EXIT.fine;
}

async function readGoal(file: string): Promise<string> {
  const mostBytes = TEXT_LIMIT * 4;
  const stream = file === '-' ? process.stdin : createReadStream(file, { end: mostBytes });
  const bytes = await buffer(stream).catch((error) =>
    Promise.reject(new InputError(`The goal file cannot be read: ${messageOf(error)}`)),
  );
  if (bytes.length > mostBytes) throw new InputError(`The goal in ${file} is longer than ${TEXT_LIMIT} characters.`);
  return decodeExactly(bytes, file);
}

export async function goOn(
  session: Session,
  first: string | undefined,
  second: string | undefined,
  { detach, update, budget }: { detach?: boolean; update?: boolean; budget?: number },
): Promise<number> {
  const bishop = await session.bishop();
  const [given, text] = second === undefined && /\s/.test(first ?? '') ? [undefined, first] : [first, second];
  const id = await session.mission(given, text === undefined && !update ? 'stopped' : 'any').catch(async (error) => {
    if (!(error instanceof InputError) || !given || text !== undefined || looksLikeId(given)) throw error;
    // It is not taken as words, because a mistyped id would then set a crew to work.
    const only = await session.mission(undefined, 'any').catch(() => 'ID');
    throw new InputError(
      lines(error.message, `To send one word, name the mission first: bishop continue ${only} ${shellWord(given)}`),
    );
  });
  const told = (await bishop.log(id)).at(-1)?.id ?? 0;
  const status = await bishop.continue(id, { text, update, budgetUsd: budget });
  if (!detach) return attend(session, id, (event) => event.id <= told);
  session.result(status, () => `Follow it with: bishop watch ${id}`);
  return EXIT.fine;
}

export async function watch(session: Session, id: string | undefined): Promise<number> {
  return attend(session, await session.mission(id, 'unfinished', 'any'), () => false);
}
