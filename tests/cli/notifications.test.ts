import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ownSite } from '../support/fixtures.ts';
import { ask, planOf } from '../support/script.ts';
import { eventually } from '../support/site.ts';

test('a webhook and a command hear of a block and of the end, are retried, and never harm the mission', async () => {
  const posts = [];
  const logins = new Set();
  const hook = createServer(async (request, response) => {
    const post = await json(request);
    logins.add(request.headers.authorization);
    // The first try fails, and so does every one for the end.
    response.writeHead(posts.push(post) === 1 || post.state === 'done' ? 500 : 200).end();
  });
  await once(hook.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => hook.close().closeAllConnections());
  const webhook = `http://me:p%40ss@127.0.0.1:${hook.address().port}/secret-path`;
  const command = '{ cat; echo "$ANTHROPIC_API_KEY"; } > ~/draft && cat ~/draft >> ~/heard';
  const site = await ownSite({ settings: { notify: { webhook, command } } });
  const heard = () =>
    existsSync(join(site.home, 'heard')) ? readFileSync(join(site.home, 'heard'), 'utf8').split('\n').slice(0, -1) : [];

  const mission = site.mission({
    crew: { orchestrator: () => [ask('Tell <!channel> about $(touch ~/oops)?'), planOf('Only')] },
  });
  await mission.run();
  await eventually(() => posts.length === 2 && heard().length === 1);
  expect(posts[1]).toMatchObject({
    id: mission.id,
    state: 'blocked',
    text: expect.stringContaining('Tell &lt;!channel&gt; about'),
  });
  expect(JSON.parse(heard()[0]).question.text).toContain('$(touch ~/oops)');
  expect(existsSync(join(site.home, 'oops'))).toBe(false);

  expect((await mission.answer('No.')).state).toBe('done');
  await site.temporal('workflow', 'result', '--workflow-id', mission.id);
  await eventually(() => posts.length >= 4 && heard().length === 2);
  expect(JSON.parse(heard()[1])).toMatchObject({ state: 'done', branch: mission.branch });
  expect([...logins]).toEqual([`Basic ${btoa('me:p@ss')}`]);
  const log = await mission.log();
  expect(log).toContain('The notification by webhook failed: HTTP 500');
  expect(log).not.toContain('secret-path');
});
