// A user's machine: an empty home, a clean environment, the scripted model and the built `bishop` command.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { asConfig } from '../../activities/git/git.ts';
import { removeFolder } from '../../activities/sandbox/layout.ts';
import { KEY, serveApi } from './api.ts';
import { openingOf } from './api-rules.ts';
import { runPooled } from './command-pool.ts';
import { Mission } from './mission.ts';
import { Crew } from './script.ts';

export { eventually } from './eventually.ts';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const COMMAND = join(PROJECT, 'dist/bishop.js');

const GIT_SETTINGS = [
  'user.name=Tester',
  'user.email=tester@example.invalid',
  'protocol.file.allow=always',
  'maintenance.auto=false',
];

export const NO_KEY = { ANTHROPIC_API_KEY: undefined };

export const scratchFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'bishop-test-')));

/** A file that starts with `#!` is made executable. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: `${content}`.startsWith('#!') ? 0o755 : 0o644 });
  }
}

/** The scripted API, which hands each request to the crew of the mission whose goal is in its brief. */
export async function serveCrews() {
  const crews = new Map();
  const api = await serveApi((request) => {
    const shared = openingOf(request.body).find(({ type }) => type === 'text').text;
    const tag = /\(job \d+\)/.exec(shared.slice(shared.indexOf("## The mission's goal")))?.[0];
    return (crews.get(tag) ?? api.anyone).respond(request);
  });
  api.anyone = new Crew();
  /** Marks a goal as this crew's. */
  api.assign = (goal, crew) => {
    const tag = `(job ${crews.size + 1})`;
    crews.set(tag, crew);
    return `${goal} ${tag}`;
  };
  return api;
}

export class Site {
  command = COMMAND;
  #repos = 0;
  #pooled;

  /**
   * `settings` is config.json. Sites that are one team's machines share an `api`. With `pooled`, commands take turns in
   * processes that stay loaded.
   */
  async open({ settings, env, api, pooled, root = scratchFolder() } = {}) {
    this.#pooled = pooled;
    this.root = root;
    this.home = join(root, 'home');
    this.state = join(this.home, '.bishop');
    this.ownsApi = !api;
    this.api = api ?? (await serveCrews());
    const model = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: this.api.url };
    const { PATH, NODE_COMPILE_CACHE } = process.env;
    this.env = {
      PATH,
      NODE_COMPILE_CACHE,
      HOME: this.home,
      LANG: 'C.UTF-8',
      BISHOP_HOME: this.state,
      ...model,
      ...env,
    };
    mkdirSync(this.state, { recursive: true, mode: 0o700 });
    if (settings) this.configure(settings);
    return this;
  }

  configure(settings) {
    writeFiles(this.state, { 'config.json': JSON.stringify(settings) });
  }

  /** Runs a program as this user would. It gives `exitCode`, `stdout` and `stderr`, and never throws. */
  exec(program, args, { env, ...options } = {}) {
    const stdin = options.input === undefined ? 'ignore' : undefined;
    return execa(program, args, {
      cwd: this.root,
      env: { ...this.env, ...env },
      extendEnv: false,
      reject: false,
      stdin,
      ...options,
    });
  }

  bishop(...args) {
    return this.bishopWith({}, ...args);
  }

  /** Runs the command from a shell whose environment differs by `env`. */
  bishopWith(env, ...args) {
    if (this.#pooled) return runPooled(this.command, args, { cwd: this.root, env: { ...this.env, ...env } });
    return this.exec(process.execPath, [this.command, ...args], { env });
  }

  /** What a command prints, which must succeed. */
  async output(...args) {
    const { stdout, stderr, exitCode } = await this.bishop(...args);
    if (exitCode !== 0) throw new Error(`bishop ${args[0]} exited with ${exitCode}: ${stderr}`);
    return stdout;
  }

  /** The command's JSON value, with its `exitCode` and `stderr` as hidden properties. */
  async json(...args) {
    const { stdout, stderr, exitCode } = await this.bishop(...args, '--json');
    const value = JSON.parse(stdout || 'null');
    if (!value || value.error) throw new Error(`bishop ${args[0]} exited with ${exitCode}: ${stderr}`);
    return Object.defineProperties(value, { exitCode: { value: exitCode }, stderr: { value: stderr } });
  }

  /** Starts `bishop worker`, and waits until it is ready. Its process is wrapped, since awaiting that waits for its end. */
  async startWorker() {
    const child = this.exec(process.execPath, [this.command, 'worker'], { forceKillAfterDelay: false });
    await new Promise((resolve, reject) => {
      child.stderr.on('data', (line) => `${line}`.includes('Worker ready') && resolve());
      child.then(({ stderr }) => reject(new Error(`The worker did not start: ${stderr}`)));
    });
    return { child };
  }

  /** Temporal's own command line, on this site's server. */
  async temporal(...args) {
    const { stdout, stderr, failed } = await this.exec('temporal', [
      ...args,
      '--address',
      (await this.json('up')).address,
    ]);
    if (failed) throw new Error(`${stderr}\n${stdout}`);
    return stdout;
  }

  /** Gives git's output as bytes. */
  gitBytes(folder, ...args) {
    return execFileSync('git', [...asConfig(GIT_SETTINGS), ...args], {
      cwd: folder,
      env: this.env,
      stdio: 'pipe',
      maxBuffer: 2 ** 28,
    });
  }

  git(folder, ...args) {
    return `${this.gitBytes(folder, ...args)}`.trim();
  }

  /** A new repository in the user's home, with one commit. */
  repo(files = { 'README.md': '# Sample\n' }, name = `repo-${++this.#repos}`) {
    const folder = join(this.home, name);
    writeFiles(folder, files);
    this.git(folder, 'init', '--quiet', '--initial-branch=main');
    this.git(folder, 'add', '--all');
    this.git(folder, 'commit', '--quiet', '--no-gpg-sign', '--message=Begin');
    return folder;
  }

  /** A mission that is ready to run, on a new repository of `files` unless given a `repo`. */
  mission({ files, repo = this.repo(files), goal = 'Improve the sample', crew, fault } = {}) {
    return new Mission(this, repo, goal, crew, fault);
  }

  async close() {
    await this.bishop('down');
    if (this.ownsApi) this.api.close();
    await removeFolder(this.root);
  }
}
