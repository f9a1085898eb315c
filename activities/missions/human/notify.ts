import { unescape as percentDecoded } from 'node:querystring';
import { activityInfo } from '@temporalio/activity';
import { execa } from 'execa';
import { type Channel, NOTIFY_ATTEMPTS, type Notice } from '../../../workflows/activities.ts';
import { codeOf } from '../../base/errors.ts';
import { proxiedFetch } from '../../base/network.ts';
import { inHome } from '../../base/settings/home.ts';
import type { Settings } from '../../base/settings/schema.ts';
import { clip, dollars, lines, plain } from '../../base/text/prose.ts';
import { credentialsUnset } from '../../model/route.ts';
import { caveatsLine } from '../../record/documents/checks.ts';
import { standing, testsLine } from '../../record/documents/sections.ts';
import { addEvent } from '../../record/events.ts';
import { getMission, haveCommits, type MissionStatus, missionStatus } from '../../record/missions.ts';
import type { Services } from '../services.ts';

const TIMEOUT_MS = 30_000;

export const channelsOf = ({ notify }: Settings): Channel[] =>
  (['webhook', 'command'] as const).filter((name) => notify[name]);

function summaryOf(status: MissionStatus): string {
  const { id, title, question, branch, costUsd, cause, steps } = status;
  return plain(
    lines(
      `Bishop: ${id} (${title}): ${standing(status)}, ${dollars(costUsd)}.`,
      question
        ? `${clip(question.text, 2000)}\nSee how to answer: bishop status ${id}`
        : (cause ?? `${testsLine(status)}${haveCommits(steps) ? ` Branch: ${branch}` : ''}`),
      caveatsLine(status),
    ),
  );
}

/** `fetch` refuses a URL that has a login in it. */
function withLoginAsHeader(given: string): { url: string; headers?: Record<string, string> } {
  const url = new URL(given);
  if (!url.username && !url.password) return { url: given };
  const login = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString('base64');
  Object.assign(url, { username: '', password: '' });
  return { url: url.href, headers: { authorization: `Basic ${login}` } };
}

/** Each says why it failed, if it did. A webhook's URL is a secret, so no reason repeats it. */
const DELIVER: Record<Channel, (target: string, status: MissionStatus) => Promise<string | undefined>> = {
  async webhook(given, status) {
    const { url, headers } = withLoginAsHeader(given);
    // Slack reads these three characters as the markup of links and mentions.
    const text = summaryOf(status).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const body = JSON.stringify({
      text,
      id: status.id,
      state: status.state,
      branch: status.branch,
      costUsd: status.costUsd,
    });
    const request = {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    };
    const response = await proxiedFetch(url, request).catch(
      (error: Error) => `no answer (${codeOf(error.cause) ?? error.name})`,
    );
    if (typeof response === 'string') return response;
    await response.body?.cancel();
    return response.ok ? undefined : `HTTP ${response.status}`;
  },
  async command(command, status) {
    const input = JSON.stringify({ text: summaryOf(status), ...status });
    const options = {
      input,
      env: credentialsUnset(),
      cwd: inHome(),
      timeout: TIMEOUT_MS,
      stdout: 'ignore',
      stderr: 'ignore',
      reject: false,
    } as const;
    const { failed, exitCode } = await execa('/bin/sh', ['-c', command], options);
    return failed ? `exit code ${exitCode ?? 'none'}` : undefined;
  },
};

export async function notify({ db, settings }: Services, { mission, channel, about }: Notice): Promise<void> {
  const status = missionStatus(await getMission(db, mission));
  const target = settings.notify[channel];
  const question = status.questions.find(({ id }) => id === about) ?? null;
  const stillNews = about === 'end' || question;
  const failure = target && stillNews && (await DELIVER[channel](target, { ...status, question }));
  if (!failure) return;
  const text = `The notification by ${channel} failed: ${failure}.`;
  const { attempt } = activityInfo();
  if (attempt === 1) await addEvent(db, mission, { kind: 'remark', text: `${text} It gets ${NOTIFY_ATTEMPTS} tries.` });
  if (attempt < NOTIFY_ATTEMPTS) throw new Error(text);
  await addEvent(db, mission, { kind: 'remark', text: `${text} That was the last try.` });
}
