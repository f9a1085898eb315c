// Evaluates three scripted models on a real repository: node tests/eval/real.ts PATH [options of eval]
import { resolve } from 'node:path';
import { Site } from '../support/site.ts';
import { commitFor, IDLES, idle, REPLAYS, replay, resultsOf, SEARCHES, search, serveModels } from './models.ts';

const [named, ...options] = process.argv.slice(2);
const site = new Site();
const scripts = { [REPLAYS]: replay, [IDLES]: idle, [SEARCHES]: search };
const api = await serveModels(({ body, brief }) => scripts[body.model](site, repo, commitFor(site, repo, brief)));
// Set-up needs the machine's registries.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(npm_config_registry|PIP_INDEX_URL|GOPROXY)$/i.test(name)),
);
await site.open({ api, env });
const repo = `${site.home}/project`;
try {
  site.git(site.home, 'clone', '--quiet', resolve(named), repo);
  const crews = ['--crew', `junior=${IDLES}`, '--crew', `junior=${SEARCHES}`, '--baseline', REPLAYS];
  const args = [site.command, 'eval', '--repo', repo, ...crews, ...options];
  await site.exec(process.execPath, args, { stdout: 'inherit', stderr: 'inherit' });
  console.log(`\nThe searches printed:\n${resultsOf(api, SEARCHES).join('\n')}`);
} finally {
  await site.close();
  api.close();
}
