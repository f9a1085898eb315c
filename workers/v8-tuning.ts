// How the background worker's V8 is set up: for a process that mostly waits, and whose code is seldom hot.
import { setFlagsFromString } from 'node:v8';

/** V8 would grow each thread's space for new objects to 48 MB, and keep it while missions wait. */
const SMALL_NURSERY = '--max-semi-space-size=4';
/** Node 20 optimises code so early that this costs more time than it saves. Later versions have no such flag. */
const PATIENT_OPTIMISER = process.version.startsWith('v20.') ? ['--interrupt-budget=1000000'] : [];

export const WORKER_FLAGS: string[] = [SMALL_NURSERY, ...PATIENT_OPTIMISER];

/** V8 would let each heap grow to four times what is in use before it collects, which helps only at the start. */
export const keepHeapsSmall = (): void => setFlagsFromString('--heap-growing-percent=30');
