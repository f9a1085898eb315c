// up, down, worker and doctor.
import { inHome } from '../../activities/base/settings/home.ts';
import { lines } from '../../activities/base/text/prose.ts';
import { openSource } from '../../activities/git/source.ts';
import { ensureBackground, stopBackground } from '../../workers/background.ts';
import { EXPOSED } from '../../workers/gate.ts';
import { ink, passage } from '../terminal/style.ts';
import { EXIT, type Session } from './session.ts';

export async function up(session: Session): Promise<void> {
  const { cluster, ui, pids, exposed } = await ensureBackground('worker', session);
  const { address } = cluster.connectionOptions;
  session.result({ address, ui, exposed, pids, logs: inHome('logs') }, () =>
    lines(
      `Temporal  ${address}`,
      ui && `Web UI    ${ui}`,
      `Worker    ${pids.worker ? `pid ${pids.worker}` : 'none in the background, since ANTHROPIC_API_KEY is not set'}`,
      `Logs      ${inHome('logs')}`,
      exposed && EXPOSED,
    ),
  );
}

export async function down(session: Session): Promise<void> {
  const stopped = await stopBackground();
  session.result({ stopped }, () =>
    stopped ? 'Stopped. Unfinished missions go on after `bishop up`.' : 'Nothing was running.',
  );
}

export async function worker(session: Session): Promise<void> {
  const { startWorker } = await import('../../workers/index.ts');
  const running = await startWorker(session);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void running.stop());
  await running.stopped;
  session.result({ stopped: true }, () => 'Stopped.');
}

export async function doctor(session: Session, options: { repo?: string; live?: boolean }): Promise<number> {
  const repo = options.repo ?? (await openSource(process.cwd()).catch(() => undefined))?.path;
  const checks = await (await import('../doctor.ts')).doctor(repo, session);
  if (options.live) checks.push(...(await (await import('../live-check.ts')).liveChecks(repo, session)));
  const ok = checks.every((check) => check.ok);
  session.result({ ok, checks }, () =>
    lines(
      ...checks.map(
        (check) =>
          `${check.ok ? ink.green('✓') : ink.red('✗')} ${check.name.padEnd(19)}${passage(check.detail, 21).slice(21)}`,
      ),
    ),
  );
  return ok ? EXIT.fine : EXIT.failed;
}
