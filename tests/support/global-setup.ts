import { execa } from 'execa';
import { provide } from './programs.ts';

/** The tests drive the built command, so it is built first. */
export default async function setup() {
  await Promise.all([provide('initdb', 'git-lfs', 'ssh-keygen', 'tmux'), execa('npm', ['run', 'build'])]);
}
