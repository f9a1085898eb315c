import { InputError } from '../../activities/base/errors.ts';
import type { EvalReport } from '../eval/report.ts';
import { planView, scoresView, trialLine } from '../terminal/evaluation.ts';
import { EXIT, type Session } from './session.ts';

export interface EvalOptions {
  repo?: string;
  base?: string;
  test?: string;
  setup?: string;
  cases?: number;
  crew?: string[];
  baseline?: string;
  budget?: number;
  dryRun?: boolean;
  detach?: boolean;
  cancel?: boolean;
}

export async function evaluate(session: Session, id: string | undefined, options: EvalOptions): Promise<number> {
  const { cancel, ...terms } = options;
  if (id === undefined) {
    if (cancel) throw new InputError('Name the evaluation to stop: bishop eval ID --cancel');
    return begin(session, terms);
  }
  if (Object.keys(terms).length)
    throw new InputError("An evaluation's terms are fixed. Leave the id out to start another.");
  const evaluations = await (await session.bishop()).evaluations();
  if (!cancel) {
    const now = evaluations.report(id);
    if (now.state === 'running')
      session.say(`${now.id} is running. Each trial is shown when it ends, and Ctrl-C only detaches.`);
    return follow(session, id);
  }
  const report = await evaluations.cancel(id);
  session.result(report, () => scoresView(report));
  return EXIT.fine;
}

async function begin(session: Session, options: Omit<EvalOptions, 'cancel'>): Promise<number> {
  const { repo = '.', crew: crews, budget: budgetUsd, dryRun, detach, ...rest } = options;
  const input = { ...rest, repo, crews, budgetUsd };
  const evaluations = await (await session.bishop()).evaluations();
  const report = await untilInterrupted((signal) => evaluations[dryRun ? 'dryRun' : 'start'](input, signal));
  if (!report.id || detach) {
    session.result(report, () => planView(report));
    return EXIT.fine;
  }
  session.print(planView(report));
  return follow(session, report.id);
}

/** Lets the search remove its clones after a Ctrl-C, or when the terminal is closed. */
async function untilInterrupted(work: (signal: AbortSignal) => Promise<EvalReport>): Promise<EvalReport> {
  const interruption = new AbortController();
  const stop = (): void => interruption.abort(new Error('Stopped. Nothing was spent.'));
  const signals = ['SIGINT', 'SIGHUP', 'SIGTERM'];
  for (const signal of signals) process.once(signal, stop);
  return work(interruption.signal).finally(() => {
    for (const signal of signals) process.off(signal, stop);
  });
}

async function follow(session: Session, id: string): Promise<number> {
  const evaluations = await (await session.bishop()).evaluations();
  let told = 0;
  const report = await evaluations.watch(id, (now) => {
    for (const trial of now.trials.slice(told)) session.say(trialLine(now, trial));
    told = now.trials.length;
  });
  session.result(report, () => scoresView(report));
  return report.state === 'done' && report.cases.some(({ counted }) => counted) ? EXIT.fine : EXIT.failed;
}
