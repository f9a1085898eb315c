// What a commit says about how to work on it: its settings, its commands, its instructions and its shape.

import type * as z from 'zod';
import { isSuite } from '../../workflows/check-names.ts';
import type { MissionInput } from '../../workflows/contract.ts';
import { lowered, parseSettings } from '../base/settings/load.ts';
import { type Limits, RepositorySettings, type Roles, type Settings } from '../base/settings/schema.ts';
import { count, dollars, lines, oneLine } from '../base/text/prose.ts';
import { pathsIn, readFiles } from '../git/files.ts';
import type { Git } from '../git/git.ts';
import { mapOf, recentSubjects } from '../git/map.ts';
import type { CheckResult } from './checks/comparison.ts';
import { readCommit } from './detection/commit-files.ts';
import { detectCommands } from './detection/detect.ts';
import { type Guidance, readGuidance } from './instructions/instructions.ts';

/** What was fixed when the mission began. */
export interface Launch extends Guidance {
  base: string;
  setup?: string;
  test?: string;
  /** The commands that run beside the tests, by name. */
  checks?: Record<string, string>;
  /** Those of them that nobody asked for, which are left out if they cannot run here. */
  detectedChecks?: string[];
  /** Those that were left out, each with the cause. */
  leftOut?: CheckResult[];
  /** Those that came with a merge of the base, and so have no earlier result on the mission's side. */
  gainedChecks?: string[];
  /** The checks and hooks that the user turned off. */
  checksOff?: string[];
  /** Where the app is, if not at the top of the repository. */
  folder?: string;
  limits: Limits;
  /** The repository's own choice of models. */
  roles: Roles;
  map: string;
  /** How the checks went on the base. */
  baseline?: CheckResult[];
  /** The subjects of the latest commits, which show the project's convention. */
  subjects?: string[];
}

export interface Survey {
  launch: Launch;
  /** What the user should know about how it was read. */
  remarks: string[];
}

/** A commit's bishop.json, if it has one. `files` are its paths, if they are at hand. */
export async function repositorySettingsAt(
  git: Git,
  commit: string,
  files?: string[],
): Promise<z.infer<typeof RepositorySettings> | undefined> {
  const name = (files ?? (await pathsIn(git, commit))).find((path) => /^bishop\.json$/i.test(path));
  if (!name) return undefined;
  return parseSettings(RepositorySettings, (await readFiles(git, commit, [name])).get(name) ?? Buffer.alloc(0), name);
}

export async function survey(git: Git, base: string, input: MissionInput, settings: Settings): Promise<Survey> {
  const files = await pathsIn(git, base);
  const own = (await repositorySettingsAt(git, base, files)) ?? RepositorySettings.parse({});
  const given = { folder: input.folder, test: input.test ?? own.test };
  const detected = await readCommit(git, base, (project) => detectCommands(project, given), files);
  const command = (name: 'setup' | 'test'): string | undefined =>
    (input[name] ?? own[name] ?? detected[name])?.trim() || undefined;
  const { limits, ignored } = lowered(settings.limits, own.limits);

  const { guidance, remarks } = await readGuidance(files, (paths) => readFiles(git, base, paths), detected.folder);

  return {
    launch: {
      base,
      setup: command('setup'),
      test: command('test'),
      ...chosenChecks(detected.checks, { ...own.checks, ...input.checks }),
      folder: detected.folder,
      limits: { ...limits, budgetUsd: input.budgetUsd ?? limits.budgetUsd },
      roles: own.roles ?? {},
      ...guidance,
      map: mapOf(files),
      subjects: await recentSubjects(git, base),
    },
    remarks: [
      ...remarks,
      ...ignored.map((name) => `bishop.json cannot raise limits.${name}, so that has no effect.`),
      ...files
        .filter((path) => path === `${input.folder}/bishop.json`)
        .map((path) => `${oneLine(path)} has no effect. Bishop reads only the one at the top of the repository.`),
    ],
  };
}

/** With the commands that the user has given since. */
export function withCommands(launch: Launch, given: Pick<MissionInput, 'setup' | 'test' | 'checks'>): Launch {
  const { setup = launch.setup, test = launch.test, checks = {} } = given;
  const others = (names: string[] = []): string[] => names.filter((name) => !(name in checks));
  const changed = chosenChecks(launch.checks, checks);
  return {
    ...launch,
    setup: setup || undefined,
    test: test || undefined,
    checks: changed.checks,
    detectedChecks: others(launch.detectedChecks),
    checksOff: [...others(launch.checksOff), ...(changed.checksOff ?? [])],
  };
}

function chosenChecks(
  detected: Record<string, string> = {},
  given: Record<string, string>,
): Pick<Launch, 'checks' | 'detectedChecks' | 'checksOff'> {
  const on = Object.entries({ ...detected, ...given }).filter(([, command]) => command);
  return {
    checks: on.length ? Object.fromEntries(on) : undefined,
    // Another language's tests are never left out.
    detectedChecks: Object.keys(detected).filter((name) => !isSuite(name) && !(name in given)),
    checksOff: Object.keys(given).filter((name) => !given[name]),
  };
}

/** The commands and limits of a mission, as launch prints them. */
export function termsOf({ folder, setup, test, checks = {}, limits }: Launch): string {
  return lines(
    folder && `App:    ${folder}`,
    `Set-up: ${setup ?? 'none'}`,
    `Tests:  ${test ?? 'none found, so only the reviewer checks the work (name a command with --test)'}`,
    ...Object.entries(checks).map(([name, command]) => `Check:  ${name}: ${command}`),
    limitsLine(limits),
  );
}

export const limitsLine = (limits: Limits): string =>
  `Limits: ${dollars(limits.budgetUsd)}, ${count(limits.hours, 'working hour')}, ${count(limits.steps, 'step')}, ${count(limits.turns, 'turn')} a call`;
