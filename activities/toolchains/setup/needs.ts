// What a project says that it installs, and with which managers.
import { lstatSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { changedPaths } from '../../git/files.ts';
import { fields, workspaceGit } from '../../git/git.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { MANIFESTS, type Registry } from '../ecosystems/table.ts';
import { ALL_MANAGERS, managersFor } from '../registries/registries.ts';

/** The files that can name a registry, or the scope of a package. */
const NAMES_SOURCES =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.npmrc|\.yarnrc(\.yml)?|(yarn|bun|deno|uv|poetry|Cargo|composer|Gemfile)\.lock|Gemfile|bunfig\.toml|deno\.jsonc?|pom\.xml|\w+\.gradle(\.kts)?|[Nn]u[Gg]et\.[Cc]onfig|(pyproject|uv|Cargo)\.toml|\.cargo\/config(\.toml)?|composer\.json)$/;
/** The rest of a package.json says where the project lives and where it is published. */
const DEPENDENCY_FIELDS = /dependencies$|^(overrides|resolutions|pnpm)$/i;
const PUBLISHING = /<distributionManagement>[\s\S]*?<\/distributionManagement>/;
const INSTALLS = /\s(install|i|ci|add|sync|fetch|download|venv)(\s|$)/;

const isReadBy = (command: string, path: string): boolean =>
  NAMES_SOURCES.test(path) || command.split(/[\s;&|'"]+/).some((word) => word === path || word === `./${path}`);

/** A command made only of installs runs just the managers that it names. A script may run any of the project's. */
export function managersRunBy(command: string, repo: string): Registry[] {
  const named = (text: string): Registry[] => ALL_MANAGERS.filter((manager) => manager.command.test(text));
  const onlyInstalls = command
    .split(/[&|;\n]+/)
    .every((part) => INSTALLS.test(part) && (named(part).length > 0 || part.includes('-m venv')));
  return onlyInstalls ? named(command) : managersFor(command, repo);
}

/** The command, the scripts that it names, and the project's manifests and lock files, as one text. */
export async function needsOf(layout: Layout, command: string): Promise<string> {
  const texts = fields(await workspaceGit(layout)(['ls-files', '-z']))
    .filter((path) => isReadBy(command, path))
    .map((path) => join(layout.repo, path))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile())
    .map((path) =>
      basename(path) === 'package.json' ? dependenciesIn(path) : readFileSync(path, 'utf8').replace(PUBLISHING, ''),
    );
  return [command, ...texts].join('\n');
}

/** Whether a command has the same manifests, lock files and scripts to go by in two commits. */
export const needsTheSame = async (layout: Layout, command: string, from: string, to: string): Promise<boolean> =>
  !goesByAny(command, await changedPaths(workspaceGit(layout), from, to));

export const goesByAny = (command: string, paths: string[]): boolean =>
  paths.some((path) => isReadBy(command, path) || MANIFESTS.includes(basename(path)));

function dependenciesIn(path: string): string {
  try {
    const manifest = JSON.parse(readFileSync(path, 'utf8').trimStart());
    return JSON.stringify(Object.entries(manifest).filter(([field]) => DEPENDENCY_FIELDS.test(field)));
  } catch {
    // The package manager will say what is wrong with it.
    return '';
  }
}
