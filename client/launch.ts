// From what the user typed to a running workflow.
import { mkdirSync, readdirSync } from 'node:fs';
import type { Client } from '@temporalio/client';
import { InputError } from '../activities/base/errors.ts';
import { hostId, inHome, privateFolder } from '../activities/base/settings/home.ts';
import { loadSettings } from '../activities/base/settings/load.ts';
import { duration, lines } from '../activities/base/text/prose.ts';
import { isUrl } from '../activities/git/address.ts';
import { saveCredential } from '../activities/git/git.ts';
import { writeOwn } from '../activities/git/workspace.ts';
import { register, titleOf, unregister } from '../activities/missions/starting/register.ts';
import { chosenRoute, NO_BATCHES } from '../activities/model/route.ts';
import type { Attachments } from '../activities/record/artifacts.ts';
import { wordsOf } from '../activities/record/ids.ts';
import { findMission } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';
import { stash } from '../activities/record/texts.ts';
import { storeVisuals } from '../activities/record/visuals.ts';
import { layoutOf, removeFolder, rootOf } from '../activities/sandbox/layout.ts';
import { toolchainVariables } from '../activities/sandbox/toolchains.ts';
import { limitsLine, termsOf } from '../activities/toolchains/survey.ts';
import type { Dialogue } from '../workers/programs.ts';
import { explain, MissionInput, TASK_QUEUE } from '../workflows/contract.ts';
import { deadlineOf } from '../workflows/deadline.ts';
import { introductionOf } from '../workflows/details.ts';
import { readAttachments } from './attachments.ts';
import type { Link } from './connection.ts';
import { checkModelsIfDue, checkPrices, modelsOf } from './models.ts';
import { withReferences } from './references.ts';
import { inspectTarget, type Target } from './target.ts';

export type RunInput = MissionInput & {
  /** Paths on this machine of text files, pictures and PDFs that go with the goal. */
  attach?: string[];
  /** Whether to start from the checkout as it is, with what is not committed. */
  uncommitted?: boolean;
};

export async function launch(
  db: Db,
  { attach = [], uncommitted, ...given }: RunInput,
  linkUp: () => Promise<Link>,
  { say }: Dialogue,
): Promise<string> {
  const parsed = MissionInput.safeParse(given);
  if (!parsed.success) throw new InputError(`Cannot start the mission: ${explain(parsed.error)}.`);
  if (parsed.data.by) parsed.data.by = momentOf(parsed.data.by);
  const attached = attach.length ? await readAttachments(attach) : undefined;
  const target = await withReferences(db, parsed.data, () => inspectTarget(parsed.data, loadSettings(), uncommitted));
  const { settings } = target;
  if (chosenRoute()) {
    const models = modelsOf(settings, target.launch?.roles, parsed.data.models);
    checkPrices(models, settings);
    await checkModelsIfDue(models);
  }

  const { temporal, peers, embedded } = await linkUp();
  const host = hostId();
  const workerIsHere = peers.some((peer) => peer.host === host);
  const tiedHere = embedded || !isUrl(target.input.repo) || !!target.credential;
  if (target.credential && !workerIsHere)
    throw new InputError(
      "A URL's password stays on this machine, which has no worker. Give the workers a git credential helper instead.",
    );

  const attachments = attached && { ...attached, visuals: await storeVisuals(db, attached.visuals) };
  const id = await submit(
    db,
    temporal,
    { ...target, attachments },
    tiedHere && (workerIsHere || embedded) ? host : undefined,
  );
  const limits = { ...settings.limits, budgetUsd: parsed.data.budgetUsd ?? settings.limits.budgetUsd };
  const terms = target.launch ? termsOf(target.launch) : limitsLine(limits);
  say(
    lines(
      `Started ${id} on ${target.input.repo}`,
      workerIsHere && terms,
      parsed.data.by && batchesLine(parsed.data.by),
      ...target.remarks,
      !workerIsHere &&
        !embedded &&
        tiedHere &&
        'This machine has no worker, so the mission needs one whose machine has that path.',
    ),
  );
  return id;
}

/** A time of day is the user's, and a worker may be in another time zone. */
function momentOf(by: string): string {
  const now = Date.now();
  const deadline = deadlineOf(by, now) ?? now;
  if (deadline <= now) throw new InputError(`Cannot start the mission: the deadline ${by} has passed.`);
  return new Date(deadline).toISOString();
}

const batchesLine = (by: string): string =>
  chosenRoute()?.supports.includes('batches') === false
    ? NO_BATCHES
    : `Not needed for ${duration(Date.parse(by) - Date.now())}, so turns may wait for half-price batches.`;

/** Takes today's next id that the record, the workspaces, the repository's branches and Temporal all have free. */
async function submit(
  db: Db,
  temporal: Client,
  target: Target & { attachments?: Attachments },
  host: string | undefined,
): Promise<string> {
  const { input, repository, credential, taken, baseBranch, attachments } = target;
  const now = new Date();
  const prefix = `mission-${now.getFullYear()}${pad(now.getMonth() + 1)}${pad(now.getDate())}-`;
  const today = await db.selectFrom('missions').select('id').where('id', 'like', `${prefix}%`).execute();
  const ids = [...taken, ...today.map(({ id }) => id), ...readdirSync(privateFolder(inHome('workspaces')))];
  const used = new Set(ids.map((id) => /^mission-\d+-\d+/.exec(id)?.[0]));
  const args = [{ ...input, goal: await stash(db, input.goal) }];
  for (let number = 1; ; number += 1) {
    const serial = prefix + pad(number);
    const id = [serial, wordsOf(input.goal)].filter(Boolean).join('-');
    if (used.has(serial) || !(await register(db, { id, serial, input, repository, host, baseBranch, attachments })))
      continue;
    let madeFolder: string | undefined;
    try {
      if (host || credential) madeFolder = mkdirSync(rootOf(id), { recursive: true, mode: 0o700 });
      if (host) await writeOwn(layoutOf(id), 'shell', toolchainVariables());
      if (credential) saveCredential(layoutOf(id), credential);
      await temporal.workflow.start('mission', {
        workflowId: id,
        taskQueue: TASK_QUEUE,
        args,
        ...introductionOf(titleOf(input.goal), input),
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
      });
      return id;
    } catch (error) {
      await unregister(db, id);
      // A workflow that did start, or that a plain client started with this id, may be using the folder by now.
      if (madeFolder && !(await findMission(db, id))) await removeFolder(rootOf(id));
      if ((error as Error).name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    }
  }
}

const pad = (number: number): string => `${number}`.padStart(2, '0');
