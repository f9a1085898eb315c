const BUSY = 5;

/** Whether SQLite refused because another connection has the file. The low byte of its code is the kind of error. */
export const isBusy = (error: unknown): boolean => (Object(error).errcode & 0xff) === BUSY;
