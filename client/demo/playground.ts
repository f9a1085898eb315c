// A temporary home with the sample repository in it. What runs there has none of the user's settings, keys or record.
import { mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { packaged } from '../../activities/base/settings/home.ts';
import { removeFolder } from '../../activities/sandbox/layout.ts';
import { FILES } from './sample.ts';

const GIT_CONFIG = '[user]\nname = Demo\nemail = demo@example.com\n[commit]\ngpgsign = false\n';

export class Playground {
  readonly #home: string = realpathSync(mkdtempSync(join(tmpdir(), 'bishop-demo-')));
  readonly #repo: string = join(this.#home, 'bill');
  /** For execa: where a command runs, and its whole environment. */
  readonly place: { cwd: string; env: NodeJS.ProcessEnv; extendEnv: false };

  constructor(modelUrl: string) {
    const { PATH, TMPDIR, TERM, LANG, TZ, NO_COLOR, NODE_COMPILE_CACHE } = process.env;
    const env = {
      ...{ TMPDIR, TERM, LANG, TZ, NO_COLOR, NODE_COMPILE_CACHE },
      HOME: this.#home,
      // A version manager's `node` may not work from another home, so this very one comes first.
      PATH: [join(this.#home, 'bin'), dirname(process.execPath), PATH].join(':'),
      PS1: 'demo$ ',
      ANTHROPIC_API_KEY: 'demo',
      ANTHROPIC_BASE_URL: modelUrl,
    };
    this.place = { cwd: this.#repo, env, extendEnv: false };
  }

  async furnish(): Promise<void> {
    for (const [name, content] of Object.entries({ ...FILES, '../.gitconfig': GIT_CONFIG })) {
      mkdirSync(dirname(join(this.#repo, name)), { recursive: true });
      writeFileSync(join(this.#repo, name), content);
    }
    mkdirSync(join(this.#home, 'bin'));
    symlinkSync(packaged('#dist/bishop.js'), join(this.#home, 'bin', 'bishop'));
    const run = execa(this.place);
    const remote = join(this.#home, 'bill.git');
    await run`git init --initial-branch=main`;
    await run`git add --all`;
    await run`git commit --message ${'Add up a bill'}`;
    await run`git clone --bare . ${remote}`;
    await run`git remote add origin ${remote}`;
  }

  async remove(): Promise<void> {
    // Detached, so that a second Ctrl-C does not reach it.
    await execa('bishop', ['down'], { ...this.place, cwd: this.#home, detached: true, reject: false });
    await removeFolder(this.#home);
  }
}
