// A whole mission through each cloud's client. These clients may search the network for credentials, so clouds.test.ts
// runs this in a network namespace that has nothing but loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { KEY } from '../support/api.ts';
import { bash, handIn, write } from '../support/script.ts';
import { eventually, Site, writeFiles } from '../support/site.ts';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);

const SECRET = 'dummy-cloud-secret';

/** One message of AWS's binary event stream. */
function awsFrame(event) {
  const u32 = (n) => Buffer.from(Uint32Array.of(n).buffer).reverse();
  const headers = Buffer.concat(
    Object.entries({ ':message-type': 'event', ':event-type': 'chunk' }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(event).toString('base64') }));
  const checked = (...parts) => Buffer.concat([...parts, u32(crc32(Buffer.concat(parts)))]);
  return checked(checked(u32(16 + headers.length + payload.length), u32(headers.length)), headers, payload);
}

const site = await new Site().open({
  pooled: true,
  env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined },
  settings: { notify: { command: 'env > ~/draft && mv ~/draft ~/notified' } },
});

let cloud;
const front = createServer(async (incoming, response) => {
  const sent = await text(incoming);
  const answer = (status, value) =>
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  if (incoming.url === '/token') return answer(200, { access_token: SECRET, expires_in: 3600 });
  if (!cloud.isSigned(incoming.headers)) return answer(401, { message: 'Who?' });
  const path = cloud.path.exec(incoming.url);
  if (!path) return answer(404, { message: incoming.url });
  const body = JSON.stringify({ model: path[1], stream: true, ...JSON.parse(sent) });
  const reply = await fetch(`${site.api.url}/v1/messages`, { method: 'POST', headers: { 'x-api-key': KEY }, body });
  const events = await reply.text();
  if (!cloud.frame) return response.writeHead(reply.status, { 'content-type': 'text/event-stream' }).end(events);
  response.writeHead(reply.status, { 'content-type': 'application/vnd.amazon.eventstream' });
  response.end(Buffer.concat(events.match(/(?<=^data: ).*/gm).map(cloud.frame)));
});
await once(front.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${front.address().port}`;

writeFiles(site.root, {
  subject: 'dummy',
  'google.json': JSON.stringify({
    type: 'external_account',
    audience: 'dummy',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${url}/token`,
    credential_source: { file: join(site.root, 'subject') },
  }),
});

const CLOUDS = {
  BEDROCK: {
    env: {
      AWS_ACCESS_KEY_ID: 'DUMMY',
      AWS_SECRET_ACCESS_KEY: SECRET,
      AWS_REGION: 'eu-west-1',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    lacking: { AWS_ACCESS_KEY_ID: undefined },
    cure: /aws sso login/,
    path: /^\/model\/global\.anthropic\.(.+)\/invoke-with-response-stream$/,
    isSigned: ({ authorization }) => /^AWS4-HMAC-SHA256 Credential=DUMMY\/\d+\/eu-west-1\/bedrock/.test(authorization),
    frame: awsFrame,
  },
  VERTEX: {
    env: {
      GOOGLE_APPLICATION_CREDENTIALS: 'google.json',
      GOOGLE_CLOUD_PROJECT: 'p',
      ANTHROPIC_VERTEX_PROJECT_ID: 'p',
      CLOUD_ML_REGION: 'global',
    },
    lacking: { GOOGLE_APPLICATION_CREDENTIALS: 'gone.json' },
    cure: /gcloud auth/,
    path: /^\/projects\/p\/locations\/global\/publishers\/anthropic\/models\/(.+):streamRawPredict$/,
    isSigned: ({ authorization }) => authorization === `Bearer ${SECRET}`,
  },
  FOUNDRY: {
    env: { ANTHROPIC_FOUNDRY_API_KEY: SECRET },
    lacking: { ANTHROPIC_FOUNDRY_API_KEY: 'wrong' },
    cure: /refused the key.*\n.*ANTHROPIC_FOUNDRY_API_KEY/,
    path: /^\/v1\/messages$/,
    isSigned: (headers) => headers['x-api-key'] === SECRET,
  },
};

const usual = site.env;
try {
  for (const name of Object.keys(CLOUDS)) {
    cloud = CLOUDS[name];
    const env = { ...usual, ...cloud.env, [`CLAUDE_CODE_USE_${name}`]: '1', [`ANTHROPIC_${name}_BASE_URL`]: url };
    const mission = site.mission({ crew: { junior: () => [[bash('env'), write('a.txt', name)], handIn()] } });

    site.env = { ...env, ...cloud.lacking };
    const { exitCode, stderr } = await site.bishop('run', mission.goal, '--repo', mission.repo, '--detach');
    assert.match(stderr, cloud.cure);
    assert.equal(exitCode, 2);

    site.env = env;
    const status = await mission.run();
    assert.equal(status.state, 'done', status.question?.text);
    assert.equal(mission.file('a.txt'), name);
    assert.equal(status.costUsd.toFixed(6), mission.billed.toFixed(6));

    await eventually(async () => !(await site.exec('mv', ['home/notified', 'seen'])).failed, 'the notification');
    for (const variables of [mission.of('junior')[0].results[0].text, readFileSync(join(site.root, 'seen'), 'utf8')]) {
      assert.match(variables, /PATH=/);
      assert.doesNotMatch(variables, new RegExp(`${SECRET}|google.json`));
    }
    console.log(name);
  }
  assert.equal((await site.exec('grep', ['-rlF', '--devices=skip', SECRET, site.state])).stdout, '');
} finally {
  front.close().closeAllConnections();
  await site.close();
}
