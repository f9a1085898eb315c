// demo: a whole mission with no key. Everything is real but the model.
import { execa } from 'execa';
import { lines, paragraphs, shellWord } from '../../activities/base/text/prose.ts';
import { ensurePrograms, SANDBOX_PROGRAMS } from '../../workers/programs.ts';
import { serveModel } from '../demo/model.ts';
import { Playground } from '../demo/playground.ts';
import { ANSWER, GOAL } from '../demo/sample.ts';
import { ink, isTerminal } from '../terminal/style.ts';
import { EXIT, type Session } from './session.ts';

const TURN_MS = 700;

const INTRODUCTION = paragraphs(
  'The model in this demo is scripted: its words are fixed, and the costs shown are not billed.',
  'Temporal, the sandbox, git and the checks are real. They run in a temporary folder, which is removed at the end.',
);

/** Each command, and the code that it should exit with. */
const PLAY: [string[], number][] = [
  [['run', GOAL], EXIT.blocked],
  [['answer', ANSWER], EXIT.fine],
  [['watch'], EXIT.fine],
  [['report'], EXIT.fine],
];

export async function demo(session: Session, { shell }: { shell?: boolean }): Promise<number> {
  await ensurePrograms(['temporal', ...SANDBOX_PROGRAMS], session);
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  // Any other command exits at once when its reader goes away. This one has processes to stop first.
  process.stdout.removeAllListeners('error').on('error', () => stop.abort());
  const model = await serveModel(isTerminal ? TURN_MS : 0);
  const playground = new Playground(model.url);
  try {
    await playground.furnish();
    session.say(INTRODUCTION);
    const finished = await (shell ? openShell : play)(session, playground, stop.signal);
    const next = finished && !shell && 'To type the commands yourself: bishop demo --shell';
    session.result(
      { finished },
      () => `\n${lines('The demo is over, and its mission and repository go with it.', next)}`,
    );
    return finished ? EXIT.fine : EXIT.failed;
  } finally {
    await playground.remove();
    model.close();
  }
}

const outputOf = ({ json }: Session): Record<'stdout' | 'stderr', NodeJS.WriteStream> => ({
  stdout: json ? process.stderr : process.stdout,
  stderr: process.stderr,
});

async function play(session: Session, { place }: Playground, cancelSignal: AbortSignal): Promise<boolean> {
  for (const [args, expected] of PLAY) {
    session.print(`\n${ink.bold(`$ bishop ${args.map(shellWord).join(' ')}`)}`);
    const options = { ...place, ...outputOf(session), stdin: 'ignore', cancelSignal, reject: false } as const;
    const { exitCode } = await execa('bishop', args, options);
    if (exitCode !== expected || cancelSignal.aborted) return false;
  }
  return true;
}

async function openShell(session: Session, { place }: Playground, cancelSignal: AbortSignal): Promise<boolean> {
  session.say(`\nThis shell is in a sample repository, and \`exit\` ends it. Begin with:\n  bishop run "${GOAL}"\n`);
  // An interactive bash ignores SIGTERM.
  const options = { ...place, ...outputOf(session), stdin: 'inherit', cancelSignal, killSignal: 'SIGHUP' } as const;
  await execa('bash', ['--norc'], { ...options, reject: false });
  return !cancelSignal.aborted;
}
