// The mission's folder: four Markdown views of the record.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { NAMES } from '../../../workflows/crew.ts';
import { hasEnded } from '../../../workflows/status.ts';
import { inHome, privateFolder } from '../../base/settings/home.ts';
import { code, codeBlock, inline, prose, section } from '../../base/text/markdown.ts';
import { bullets, clip, count, dollars, lines, paragraphs } from '../../base/text/prose.ts';
import { isShared } from '../database.ts';
import { type HumanWord, type MissionEvent, readEvents } from '../events.ts';
import { answerOf, type MissionRecord, readMissionRecord, readSightings } from '../mission-record.ts';
import type { Db, Tables } from '../tables.ts';
import { readPatch } from '../texts.ts';
import { loadVisual } from '../visuals.ts';
import { checksSection } from './checks.ts';
import { cautions, commits, corrections, listed, outcome, standing } from './sections.ts';

export const folderOf = (mission: string): string => inHome('missions', mission);

export function writeDocument(path: string, markdown: string): void {
  const text = `${markdown}\n`;
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return;
  // A view can be made again from the record, so it is not worth a wait for the disk.
  writeFileAtomic.sync(path, text, { mode: 0o600, fsync: false });
}

/** In a transaction it holds the mission still, so that an older view cannot be written over a newer one. */
export async function writeFolder(db: Db, mission: string): Promise<void> {
  if (isShared(db)) await db.selectFrom('missions').select('id').where('id', '=', mission).forUpdate().execute();
  const record = await readMissionRecord(db, mission);
  const documents: Record<string, string> = {
    'context.md': context(record),
    'progress.md': progress(record),
    'flight-recorder.md': flightRecorder(mission, await readEvents(db, mission)),
    'debrief.md': debrief(record, await readSightings(db, mission)),
  };
  const folder = privateFolder(folderOf(mission));
  for (const [name, markdown] of Object.entries(documents)) writeDocument(join(folder, name), markdown);
  for (const { patch } of record.status.steps) {
    if (patch && !existsSync(join(folder, patch)))
      writeFileAtomic.sync(join(folder, patch), await readPatch(db, mission, patch), { mode: 0o600 });
  }
  for (const screenshot of record.rounds.flatMap(({ screenshots = [] }) => screenshots)) {
    const path = join(folder, screenshot.name);
    if (existsSync(path)) continue;
    privateFolder(dirname(path));
    writeFileAtomic.sync(path, Buffer.from((await loadVisual(db, screenshot)).data, 'base64'), { mode: 0o600 });
  }
}

function context({ status, request, attachments, plan, words, notes }: MissionRecord): string {
  const quote = ({ question, step, text, accept }: HumanWord): string =>
    paragraphs(
      `**${question ? 'Answer' : 'New direction'}**${step ? `, in step ${step}` : ''}${question ? ', to:' : ':'}`,
      question && prose(clip(question.text, 4000)),
      `> ${prose(lines(accept && question?.acceptable && 'Accepted as it stands.', text)).replaceAll('\n', '\n> ')}`,
    );
  return paragraphs(
    `# Context of ${status.id}`,
    section('Goal', prose(request.goal), `Repository: ${code(status.repo)}`),
    listed('Attached', attachments ? [...attachments.visuals, ...attachments.texts].map(({ name }) => name) : []),
    section('Approach', plan?.approach && prose(plan.approach)),
    listed('Acceptance criteria', plan?.criteria ?? []),
    section(
      'What the human said',
      ...words.filter(({ text, accept, question }) => text || (accept && question?.acceptable)).map(quote),
    ),
    section(`${NAMES.writer}'s notes`, notes && prose(notes)),
  );
}

function progress({ status }: MissionRecord): string {
  const steps = status.steps.map(({ id, title, state, rounds, escalated, commit }) => {
    const facts = [
      rounds && count(rounds, 'round'),
      escalated && 'escalated',
      state === 'done' && (commit ? code(commit.slice(0, 10)) : 'no change'),
      state === 'dropped' && 'dropped',
    ];
    const known = facts.filter(Boolean).join(', ');
    return `${id}. [${state === 'done' ? 'x' : ' '}] ${inline(title)}${known && ` (${known})`}`;
  });
  return paragraphs(
    `# Progress of ${status.id}`,
    `Now: ${standing(status)}. Spent: ${dollars(status.costUsd)}.`,
    lines(...steps),
  );
}

export const timeOf = (at: number): string => new Date(at).toISOString().slice(0, 19).replace('T', ' ');

/** Who, where and at what cost. */
export function bylineOf({ kind, role, step, round, call, costUsd }: MissionEvent): string {
  const who = role ? NAMES[role] : kind === 'answered' || kind === 'steered' ? 'human' : 'harness';
  const place = step && `step ${step}${round ? `, round ${round}` : ''}`;
  return [who, place, call && `call ${call}`, costUsd && dollars(costUsd)].filter(Boolean).join(' · ');
}

function eventText({ kind, text }: MissionEvent): string {
  const [headline = '', ...details] = text.split('\n');
  if (kind === 'tested' && details.length) return lines(inline(headline), codeBlock(details.join('\n')));
  // Without two spaces at its end, a line would run into the next.
  return prose(text).replace(/(?<=\S)\n(?=\S)/g, '  \n');
}

function flightRecorder(mission: string, events: MissionEvent[]): string {
  const entries = events.map((event) => `**${timeOf(event.at)}** · ${bylineOf(event)}  \n${eventText(event)}`);
  return paragraphs(
    `# Flight recorder of ${mission}`,
    'Times are in UTC.',
    ...entries.map((entry) => bullets([entry])),
  );
}

function debrief(record: MissionRecord, findings: Tables['sightings'][]): string {
  const { id, state } = record.status;
  return paragraphs(
    `# Debrief of ${id}`,
    !hasEnded(state) && 'The mission has not ended. This is how it stands.',
    section('Answer', prose(answerOf(record) ?? '')),
    outcome(record),
    section(`${NAMES.writer}'s account`, record.debrief && prose(record.debrief)),
    commits(record, 'What changed'),
    checksSection(record),
    corrections(record),
    listed(
      'Wrong assumptions and other findings',
      findings.map(({ finding, step, account }) => `Finding ${finding}${step ? `, in step ${step}` : ''}: ${account}`),
    ),
    cautions(record),
  );
}
