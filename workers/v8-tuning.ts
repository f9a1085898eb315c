// How the background worker's V8 is set up: for a process that mostly waits, and whose code is seldom hot.
import { setFlagsFromString } from 'node:v8';

/** V8 would grow each thread's space for new objects many times over, and keep it while missions wait. */
export const WORKER_FLAGS: string[] = ['--max-semi-space-size=4'];

/** V8 would let each heap grow to four times what is in use before it collects, which helps only at the start. */
export const keepHeapsSmall = (): void => setFlagsFromString('--heap-growing-percent=30');
