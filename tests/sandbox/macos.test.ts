// What can be known of macOS on any machine: the profile that Seatbelt would be given, and a sandbox with no namespaces.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isWithin } from '../../activities/base/paths.ts';
import { Settings } from '../../activities/base/settings/schema.ts';
import { policyFor } from '../../activities/sandbox/policy.ts';
import { preludeFor } from '../../activities/sandbox/prelude.ts';
import { rulesFor } from '../../activities/sandbox/seatbelt.ts';
import { offlineRunner } from '../../activities/sandbox/wrap.ts';
import { eventually, PROJECT, writeFiles } from '../support/site.ts';
import { machine } from './machine.ts';

const NETSTAT = `#!/bin/sh
cat <<END
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.7233         *.*                    LISTEN
tcp46      0      0  *.5432                 *.*                    LISTEN
tcp6       0      0  ::1.8233               *.*                    LISTEN
tcp4       0      0  127.0.0.1.50123        127.0.0.1.7233         ESTABLISHED
udp4       0      0  *.5353                 *.*
END`;

function mac(netstat = NETSTAT) {
  const made = machine({ files: { 'bin/netstat': netstat, '.ssh/key': '' }, path: ['bin'], state: `it's "state"` });
  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  onTestFinished(() => void Object.defineProperty(process, 'platform', { value: platform }));
  const confinementFor = ({ sandbox = {}, access = 'write' } = {}) =>
    policyFor(made.enclosure(), Settings.parse({ sandbox }), { access }).confinement;
  async function profileFor(options?) {
    const command = (await offlineRunner(confinementFor(options)))[2].replace(/\bexec/, `printf '%s\\0'`);
    const words = `${execFileSync('/bin/sh', ['-c', command])}`.split('\0');
    return words[words.indexOf('/usr/bin/sandbox-exec') + 2];
  }
  return { ...made, confinementFor, profileFor };
}

/** Seatbelt's verdict: that of the last rule for the operation which covers the path. */
function allows(profile, operation, path) {
  const rules = profile.split(/\n(?=\()/).filter((rule) => rule.split(/\s/)[1].startsWith(`${operation}*`));
  const covers = (rule) =>
    [...rule.matchAll(/\(subpath ("(?:[^"\\]|\\.)*")\)/g)].some(([, folder]) => isWithin(JSON.parse(folder), path));
  return !!rules.findLast((rule) => covers(rule) || rule.startsWith(`(allow ${operation}*)`))?.startsWith('(allow');
}

test('a coder reads and writes its workspace, reads the system, and has nothing else', async () => {
  const { home, layout, profileFor } = mac();
  const [coder, planner] = [await profileFor(), await profileFor({ access: 'read' })];
  const reviewer = await profileFor({ access: 'scratch', sandbox: { write: [layout.root] } });
  const rights = (profile, path) => ['read', 'write'].filter((right) => allows(profile, `file-${right}`, path)).join();
  for (const folder of [layout.repo, layout.home, layout.temp])
    expect(rights(coder, join(folder, 'a'))).toBe('read,write');
  for (const path of [join(layout.repo, '.git/config'), '/usr/bin/git', '/dev/urandom'])
    expect(rights(coder, path)).toBe('read');
  const hidden = [
    layout.own,
    join(layout.root, 'rep2'),
    join(home, '.ssh/key'),
    '/Volumes/work/.env',
    '/System/Volumes/Data/Users',
    '/private/tmp/claude',
  ];
  for (const path of hidden) expect(rights(coder, path), path).toBe('');
  expect(rights(planner, join(layout.repo, 'a'))).toBe('read');
  const reviewers = [layout.repo, layout.home, layout.temp].map((folder) => rights(reviewer, join(folder, 'a')));
  expect(reviewers).toEqual(['read', 'read', 'read,write']);
});

test('a command may listen and call itself, but reach no port that the machine has taken', async () => {
  const { profileFor, confinementFor } = mac();
  const outbound = (profile) =>
    [...profile.matchAll(/\((\w+) network-outbound \(remote ip "(.*)"/g)].map(([, verdict, to]) => `${verdict} ${to}`);
  const profile = await profileFor();
  expect(profile).toContain('(allow network-bind (local ip');
  expect(outbound(profile)).toEqual([
    'allow localhost:*',
    ...[7233, 5432, 8233, 5353].map((port) => `deny localhost:${port}`),
  ]);
  expect(outbound(await profileFor({ sandbox: { localBinding: true } }))).toEqual(['allow localhost:*']);
  const proxyPort = 5432;
  expect(outbound((await rulesFor(confinementFor(), [proxyPort])).join('\n'))).not.toContain('deny localhost:5432');
});

test('there is no sandbox if the machine’s ports cannot be listed', async () => {
  await expect(mac('#!/bin/sh\nexit 1').profileFor()).rejects.toThrow('netstat');
});

test('Unix sockets are allowed in the workspace alone, and certificates are checked only with a network', async () => {
  const { layout, profileFor } = mac();
  const profile = await profileFor();
  const reached = [...profile.matchAll(/\(remote unix-socket \(\S+ (".*")\)/g)].map(([, path]) => JSON.parse(path));
  expect(reached).toEqual([layout.repo, layout.temp, layout.home]);
  expect(profile).not.toContain('trustd');
  expect(await profileFor({ sandbox: { hosts: ['example.invalid'] } })).toContain('"com.apple.trustd.agent"');
});

test('a script’s mktemp goes to TMPDIR', () => {
  const { home, confinementFor } = mac();
  writeFiles(home, { 'bin/mktemp': '#!/bin/sh\necho "$@"' });
  const script = `${preludeFor(confinementFor())} TMPDIR=/short bash -c 'mktemp -d; mktemp own.XXX'`;
  expect(`${execFileSync('bash', ['--norc', '-c', script])}`).toBe('-d /short/tmp.XXXXXXXX\nown.XXX\n');
});

test('with no namespace to hold them, commands and their daemons still end with a killed worker', async () => {
  const { enclosure, layout } = machine();
  const daemon = `node -e 'console.log(child_process.spawn("sleep", ["100"], { detached: true, stdio: "ignore" }).pid); process.exit()'`;
  // The runner is stopped, so that it cannot tidy up itself.
  const command = `{ ${daemon}; echo $$; } >draft; kill -STOP $(ps -o ppid= -p $(ps -o pgid= -p $$)); mv draft pids; sleep 100`;
  const script = `import { Sandbox } from './activities/sandbox/sandbox.ts';
    const [workspace, settings, command] = JSON.parse(process.argv[1]);
    await new Sandbox(workspace, { access: 'write' }, { settings, fence: 0, signal: new AbortController().signal }).bash(command, 100);`;
  const given = JSON.stringify([enclosure(), Settings.parse({ sandbox: { enabled: false } }), command]);
  const worker = spawn(process.execPath, ['--input-type=module', '-e', script, given], {
    cwd: PROJECT,
  });
  await eventually(() => existsSync(join(layout.repo, 'pids')));
  const pids = readFileSync(join(layout.repo, 'pids'), 'utf8').trim().split('\n');
  const living = () =>
    `${execFileSync('ps', ['ax', '-o', 'pid=', '-o', 'stat='])}`.match(
      new RegExp(`^ *(${pids.join('|')}) +[^Z ]`, 'gm'),
    ) ?? [];
  expect(living()).toHaveLength(2);
  worker.kill('SIGKILL');
  await eventually(() => !living().length, 'the commands to end', 60);
});
