// The checks that Bishop knows by name. A project may have any others.

/** The one that `--test` sets. */
export const TEST = 'test';
export const BUILD = 'build';

/** Set-up counts as a check where it fails on a fresh checkout. */
export const SET_UP = 'set-up';
export const HOOKS = ['pre-commit', 'commit-msg'];

/** A repository with several apps or languages has a check for the tests of each further one, such as `tests:cargo`. */
export const MORE_TESTS = 'tests';
export const isSuite = (name: string): boolean => name === TEST || name.startsWith(`${MORE_TESTS}:`);
