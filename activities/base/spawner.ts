// A small process that runs programs for a worker.
import { type Ran, type Run, runHere } from './running.ts';

export interface Order {
  id: number;
  run: Run;
}

export interface Report {
  id: number;
  ran: Ran | Error;
}

process.title = 'bishop-spawner';
// A Ctrl-C is for the worker, which ends this process by ending.
process.on('SIGINT', () => {}).on('disconnect', () => process.exit());
process.on('message', async ({ id, run }: Order) => {
  const ran = await runHere(run).catch((error: Error) => error);
  process.send?.({ id, ran } satisfies Report, () => {});
});
