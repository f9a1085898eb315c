// From what the user typed to an evaluation's plan. It runs in their own process, and needs no key.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { InputError, messageOf } from '../../activities/base/errors.ts';
import { loadSettings } from '../../activities/base/settings/load.ts';
import { settingsFor } from '../../activities/base/settings/repositories.ts';
import type { Settings } from '../../activities/base/settings/schema.ts';
import { dollars, lines, oneLine } from '../../activities/base/text/prose.ts';
import { modelFor } from '../../activities/crew/roles.ts';
import { findCases } from '../../activities/eval/cases.ts';
import { copyUpTo } from '../../activities/eval/copies.ts';
import type { History, Plan } from '../../activities/eval/folder.ts';
import { evaluationSettings } from '../../activities/eval/settings.ts';
import { folderAt, splitSecret } from '../../activities/git/address.ts';
import { checkGit, credentialFile, saveCredential, userGit } from '../../activities/git/git.ts';
import { checkoutsOf, openSource, repositoryNameOf, resolveBase } from '../../activities/git/source.ts';
import { activeDirectives } from '../../activities/lessons/directives.ts';
import { titleOf } from '../../activities/missions/starting/register.ts';
import { chosenRoute, NO_ROUTE } from '../../activities/model/route.ts';
import { spentInADay } from '../../activities/record/spending.ts';
import type { Db } from '../../activities/record/tables.ts';
import { createLayout } from '../../activities/sandbox/layout.ts';
import { toolchainVariables } from '../../activities/sandbox/toolchains.ts';
import { survey } from '../../activities/toolchains/survey.ts';
import { type Dialogue, ensurePrograms, SANDBOX_PROGRAMS } from '../../workers/programs.ts';
import { explain, MissionInput } from '../../workflows/contract.ts';
import { ROLES } from '../../workflows/crew.ts';
import { checkModelsIfDue, checkPrices } from '../models.ts';
import { crewsFor } from './crews.ts';

const EvalInput = MissionInput.pick({ repo: true, base: true, test: true, setup: true, budgetUsd: true }).extend({
  cases: z.int().min(1, 'ask for at least one').max(100, 'ask for at most 100').default(10),
  /** Each describes a crew by how it differs from the user's own, as `--crew` does. */
  crews: z.array(z.string().max(4096)).max(6, 'describe at most 6').default([]),
  /** The model that works alone. */
  baseline: z.string().trim().min(1, 'the model is empty').max(2048).optional(),
});
export type EvalInput = z.input<typeof EvalInput>;

export interface Planning extends Dialogue {
  db: Db;
  scratch: string;
  signal: AbortSignal;
  /** Whether the plan is to be run, so that whatever would stop it is said before the search. */
  toRun: boolean;
}

export async function planEvaluation(given: EvalInput, planning: Planning): Promise<Plan> {
  const { db, scratch, signal, say } = planning;
  const parsed = EvalInput.safeParse(given);
  if (!parsed.success) throw new InputError(`Cannot evaluate: ${explain(parsed.error)}.`);
  const input = parsed.data;
  await checkGit();

  const { repo, history, head } = await openHistory(input, planning);
  const repository = await repositoryNameOf(repo);
  const settings = settingsFor(loadSettings(), { repo, repository });
  if (!settings.sandbox.enabled)
    throw new InputError('An evaluation needs the sandbox, without which a model could read the answers. Turn it on.');
  const { launch } = await survey(userGit(history.repo), head, { ...history.commands, goal: '', repo }, settings);
  if (!launch.test) throw new InputError('An evaluation needs tests, and none were found. Name a command with --test.');
  const directives = (await activeDirectives(db))
    .filter((directive) => (directive.repository ?? repository) === repository)
    .map(({ rule, role }) => ({ rule, role }));
  const roles = Object.fromEntries(ROLES.map((role) => [role, modelFor(role, settings.roles, launch.roles)]));
  const crews = crewsFor({ roles, directives }, input.crews, input.baseline);
  const budgetUsd = input.budgetUsd ?? launch.limits.budgetUsd;
  const models = [...new Set(crews.flatMap(({ roles }) => Object.values(roles).flatMap(({ model }) => model ?? [])))];
  checkPrices(models, settings);
  if (planning.toRun) await checkCanRun(db, settings, models, budgetUsd);

  await ensurePrograms(SANDBOX_PROGRAMS, planning);
  say(`Looking for cases in ${repo}. This runs its tests, and asks no model.`);
  const cases = await findCases({
    owner: { settings: evaluationSettings(settings, { repo, repository }), fence: 0, signal },
    history,
    head,
    wanted: input.cases,
    scratch,
    onTried: ({ commit, goal }, why) =>
      say(lines(`${why ? 'Skipped' : 'Proved '} ${commit.slice(0, 10)} ${titleOf(goal)}`, why && `        ${why}`)),
  });
  return { repo, repository, history, cases, crews, budgetUsd, trialBudgetUsd: launch.limits.budgetUsd };
}

async function openHistory(
  { repo: named, base, test, setup }: EvalInput,
  { scratch, signal }: Planning,
): Promise<{ repo: string; history: History; head: string }> {
  const shell = toolchainVariables();
  const folder = folderAt(named);
  if (folder) {
    const source = await openSource(resolve(folder));
    const commands = { test, setup, folder: source.folder };
    const history = { repo: source.path, checkouts: await checkoutsOf(source), shell, commands };
    return { repo: source.path, history, head: await resolveBase(source, base) };
  }
  const { repo, credential } = splitSecret(named);
  const copy = createLayout(join(scratch, 'history'));
  if (credential) saveCredential(copy, credential);
  const head = await copyUpTo(copy, repo, base ?? 'HEAD', signal)
    .catch((error) => Promise.reject(new InputError(`${oneLine(repo, 500)} cannot be read. ${messageOf(error)}`)))
    .finally(() => rmSync(credentialFile(copy), { force: true }));
  return { repo, history: { repo: copy.repo, checkouts: [], shell, commands: { test, setup } }, head };
}

async function checkCanRun(db: Db, settings: Settings, models: string[], budgetUsd: number): Promise<void> {
  if (!chosenRoute()) throw new InputError(NO_ROUTE);
  const leftToday = (settings.dailyBudgetUsd ?? Number.POSITIVE_INFINITY) - (await spentInADay(db));
  if (budgetUsd > leftToday)
    throw new InputError(
      `The budget is ${dollars(budgetUsd)}, and your dailyBudgetUsd has ${dollars(Math.max(0, leftToday))} left. Lower the one, or raise the other.`,
    );
  await checkModelsIfDue(models);
}
