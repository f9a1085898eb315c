// One role call: a fresh conversation, or the one that its journal holds.
import type * as z from 'zod';
import { NAMES, type Role } from '../../../workflows/crew.ts';
import { Blocked } from '../../base/errors.ts';
import { tryAgainIn } from '../../base/retry.ts';
import { paragraphs } from '../../base/text/prose.ts';
import { wellFormed } from '../../conversation/conversation.ts';
import { type CallResult, converse, type Interruption } from '../../conversation/loop.ts';
import { resume } from '../../conversation/resume.ts';
import { Transcript } from '../../conversation/transcript.ts';
import { type Briefing, browserSection, sharedPart, storySoFar } from '../../crew/brief.ts';
import { type Reading, showFiles } from '../../crew/planned-files.ts';
import { changesWork, type ModelChoice, modelFor, systemPrompt, withModels } from '../../crew/roles.ts';
import { type CrewTool, definitionOf } from '../../crew/tool.ts';
import type { Workspace } from '../../git/workspace.ts';
import { directivesFor } from '../../lessons/directives.ts';
import { addCall, type Call, closeCall, findCall, readCalls } from '../../record/calls.ts';
import { addEvent, type HumanWord, lastEventId, type NewEvent } from '../../record/events.ts';
import { appendEntry, type Opening, readJournal } from '../../record/journal.ts';
import { readMissionRecord } from '../../record/mission-record.ts';
import type { Db } from '../../record/tables.ts';
import { loadVisuals, type StoredVisual } from '../../record/visuals.ts';
import { browserIn } from '../../sandbox/browser.ts';
import type { Change, Lease } from '../lease.ts';
import { BatchingModel } from './batching.ts';
import { clearScratch, type Equipment, equip } from './equipment.ts';
import { journalOf } from './journal.ts';
import { StreamingModel } from './model.ts';

export async function readBriefing({ db, mission }: Lease): Promise<Briefing> {
  const { launch, ...record } = await readMissionRecord(db, mission.id);
  if (!launch) throw new Error('The record does not say how this mission was launched.');
  return { ...record, launch };
}

export interface RoleCall<HandIn> {
  role: Role;
  /** Names the call within its mission, so that a retry finds the same one. */
  key: string;
  step?: number;
  round?: number;
  /** A word or two for whoever is watching. */
  doing: string;
  handIn: z.ZodType<HandIn>;
  /** What is particular to this call. It is asked for once, before the first request. */
  task(): string | Promise<string>;
  /** Files to show before the task. */
  reading?: Reading;
  /** Pictures that go with the task. */
  evidence?: StoredVisual[];
  /** In place of the role's own prompt. */
  system?: string;
}

export interface Finished<HandIn> {
  result: CallResult<HandIn>;
  transcript: Transcript;
  /** Records the call's event with what follows from it. A retry that finds the call closed changes nothing. */
  close(event: Pick<NewEvent, 'kind' | 'text'>, change: Change, more?: (tx: Db) => Promise<unknown>): Promise<void>;
}

export async function callRole<HandIn>(
  lease: Lease,
  tree: Workspace,
  briefing: Briefing,
  roleCall: RoleCall<HandIn>,
): Promise<Finished<HandIn>> {
  const { mission } = lease;
  const { role, step, round, handIn } = roleCall;
  const equipment = await equip(lease, tree, role, handIn, briefing.launch);
  const { call, transcript, result } = await hold(lease, tree, briefing, roleCall, equipment).finally(equipment.close);
  if ('waitMs' in result) throw tryAgainIn(result.waitMs, `Waiting for ${transcript.batch ? 'a batch' : 'the API'}`);
  if ('unavailable' in result)
    throw new Blocked('api', `${NAMES[role]} (${transcript.model}) cannot go on. ${result.unavailable}`);

  const close: Finished<HandIn>['close'] = async (event, change, more) => {
    if (call.closed) return;
    await lease.write(change, async (tx) => {
      const closed = await closeCall(tx, call.id);
      await addEvent(tx, mission.id, { ...event, role, step, round, call: call.number, costUsd: closed?.cost_usd });
      await more?.(tx);
    });
  };
  return { result, transcript, close };
}

/** Opens the conversation or picks it up, and goes on until it ends or is broken off. */
async function hold<HandIn>(
  lease: Lease,
  tree: Workspace,
  briefing: Briefing,
  roleCall: RoleCall<HandIn>,
  { tools, warmUp }: Equipment,
): Promise<{ call: Call; transcript: Transcript; result: CallResult<HandIn> | Interruption }> {
  const { db, mission, signal } = lease;
  const { role, key, step, round, doing } = roleCall;
  const { limits } = briefing.launch;

  const earlier = await findCall(db, mission.id, key);
  const { call, transcript } = earlier
    ? { call: earlier, transcript: Transcript.of(await readJournal(db, earlier.id)) }
    : await open(lease, tree, briefing, roleCall, tools);
  const streaming = new StreamingModel(lease, call, limits, warmUp);
  const model = briefing.request.by ? new BatchingModel(streaming, lease, call, transcript, briefing) : streaming;
  const journal = journalOf(lease, call, transcript);
  const endsAtOnce = role === 'reviewer' && hasEndedAtOnce(role, await readCalls(db, mission.id));
  const conversation = { transcript, model, tools, journal, limits, endsAtOnce, signal };
  if (earlier) {
    // The note that the API is being waited for stays until it answers.
    if (!transcript.outage.failures && !transcript.batch) await lease.announce({ role, step, round, text: doing });
    await resume(conversation, await wordsFor(lease, briefing, roleCall), choiceFor(lease, briefing, role));
  }
  return { call, transcript, result: await converse<HandIn>(conversation).finally(() => streaming.keeper.stop()) };
}

/**
 * Whether a role's calls in this mission have nearly all taken one turn. A cache write adds a quarter to the price of a
 * prompt and saves a second turn nearly all of it, so it pays if more than one call in five has a second turn.
 */
function hasEndedAtOnce(role: Role, calls: Call[]): boolean {
  const ended = calls.filter((call) => call.role === role && call.closed);
  const longer = ended.filter(({ requests }) => requests !== 1);
  return (longer.length + 0.5) / (ended.length + 1) < 1 / 5;
}

const choiceFor = ({ settings }: Lease, { request, launch }: Briefing, role: Role): ModelChoice =>
  modelFor(role, withModels(settings.roles, request.models), launch.roles);

/** For the orchestrator and the reviewer, a call that ends with no hand-in blocks. */
export function handInOrBlock<HandIn>(role: Role, result: CallResult<HandIn>): HandIn {
  if ('handIn' in result) return result.handIn;
  throw new Blocked('limit', `${NAMES[role]} (${role}) ${result.stopped}. Let it go on?`);
}

/** The answers that concern a call. A new direction is the orchestrator's first, and others hear it once it is planned for. */
async function wordsFor(
  { db, mission }: Lease,
  { words }: Briefing,
  { role, step }: RoleCall<unknown>,
): Promise<HumanWord[]> {
  const planned = role === 'orchestrator' ? Number.POSITIVE_INFINITY : await lastEventId(db, mission.id, ['planned']);
  return words.filter((word) => (word.question ? !word.step || word.step === step : word.id < planned));
}

/** Journals all that the conversation's requests begin with, so that no restart or upgrade can change it. */
async function open(
  lease: Lease,
  tree: Workspace,
  briefing: Briefing,
  { role, key, step, round, doing, task, reading, evidence, system }: RoleCall<unknown>,
  tools: CrewTool[],
): Promise<{ call: Call; transcript: Transcript }> {
  const { id: mission, repository } = lease.mission;
  const directives = await directivesFor(lease.db, repository, role);
  const readsCode = role !== 'writer';
  const browser = changesWork(role) && browserIn(tree.toolchains);
  if (role === 'reviewer') await clearScratch(tree);
  const [files, particular] = await Promise.all([reading && showFiles(tree, briefing.plan, reading), task()]);
  const opening: Opening = wellFormed({
    kind: 'opened',
    ...choiceFor(lease, briefing, role),
    system: system ?? systemPrompt(role),
    tools: tools.map(definitionOf),
    brief: [
      paragraphs(sharedPart(briefing, directives, readsCode), browser && browserSection(browser)),
      paragraphs(storySoFar(briefing), files?.own, particular),
    ],
    commonFiles: files?.common,
    attached: readsCode ? await loadVisuals(lease.db, briefing.attachments?.visuals) : [],
    evidence: await loadVisuals(lease.db, evidence),
    heard: briefing.words.at(-1)?.id ?? 0,
  });
  const ids = directives.map(({ id }) => id);
  lease.note({ doing: { role, step, round, text: doing } });
  const call = await lease.write({}, async (tx) => {
    const call = await addCall(tx, {
      mission,
      key,
      role,
      step,
      round,
      model: opening.model,
      directives: JSON.stringify(ids),
    });
    await appendEntry(tx, call.id, 0, opening);
    const text = `Starts ${doing} (${opening.model}${ids.length ? `, with directives ${ids.join(', ')}` : ''}).`;
    await addEvent(tx, mission, { kind: 'called', role, step, round, call: call.number, text });
    return call;
  });
  return { call, transcript: new Transcript(opening) };
}
