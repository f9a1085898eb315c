// A mission's report and conversations, as the client gives them.
import { InputError } from '../activities/base/errors.ts';
import { count } from '../activities/base/text/prose.ts';
import type { Drift } from '../activities/git/drift.ts';
import { archive } from '../activities/missions/ending.ts';
import { readDrift } from '../activities/missions/shipping/changes.ts';
import { type Call, readCalls } from '../activities/record/calls.ts';
import { driftSection } from '../activities/record/documents/drift.ts';
import { report } from '../activities/record/documents/report.ts';
import { type Entry, readJournal } from '../activities/record/journal.ts';
import { answerOf, readMissionRecord, testChangesOf } from '../activities/record/mission-record.ts';
import { getMission, type MissionStatus } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';

export interface Report extends MissionStatus {
  markdown: string;
  /** If the goal was a question. */
  answer?: string;
  changedTests: string[];
  drift: Drift | null;
}

export interface CallLog extends Pick<Call, 'number' | 'role' | 'model' | 'step' | 'round'> {
  costUsd: number;
  tokens: { input: number; cached: number; output: number };
  directives: number[];
  entries: Entry[];
}

export async function readReport(db: Db, id: string): Promise<Report> {
  const record = await readMissionRecord(db, id);
  const drift = (await readDrift(db, await getMission(db, id))) ?? null;
  const markdown = report(record, await readCalls(db, id), drift && driftSection(id, drift));
  await db.transaction().execute((tx) => archive(tx, id));
  return { ...record.status, markdown, drift, answer: answerOf(record), changedTests: testChangesOf(record) };
}

export async function readCallLog(db: Db, id: string, number: number): Promise<CallLog> {
  const calls = await readCalls(db, (await getMission(db, id)).id);
  const call = calls.find((other) => other.number === number);
  if (!call) throw new InputError(`There is no call ${number}: ${id} has made ${count(calls.length, 'call')}.`);
  const { role, model, step, round, cost_usd: costUsd } = call;
  const tokens = { input: call.input_tokens, cached: call.cached_tokens, output: call.output_tokens };
  const entries = await readJournal(db, call.id);
  return { number, role, model, step, round, costUsd, tokens, directives: JSON.parse(call.directives), entries };
}
