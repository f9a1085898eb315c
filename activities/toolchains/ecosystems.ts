// The one table of package managers: how to recognise each, set it up, run its checks, and find its registries.
import type { Ecosystem } from './ecosystems/ecosystem.ts';
import { MANAGED } from './ecosystems/managed.ts';
import { BUILD_TOOLS, NATIVE } from './ecosystems/native.ts';
import { NODE } from './ecosystems/node.ts';
import { PYTHON } from './ecosystems/python.ts';
import { PYTHON_SETTINGS } from './ecosystems/python-project.ts';
import { SCRIPTING } from './ecosystems/scripting.ts';
import type { Project } from './project.ts';

export type { Ecosystem, Registry } from './ecosystems/ecosystem.ts';

export const ECOSYSTEMS: Ecosystem[] = [...NODE, ...PYTHON, ...NATIVE, ...SCRIPTING, ...MANAGED, ...BUILD_TOOLS];

/** The files that say what a project installs. */
export const MANIFESTS = [...ECOSYSTEMS.flatMap(({ marks }) => marks), ...PYTHON_SETTINGS];

/** The manager of each language at the top of a project. */
export function ecosystemsOf(project: Project): Ecosystem[] {
  const matching = ECOSYSTEMS.filter(({ marks, recognises }) => marks.some(project.has) || recognises?.(project));
  return matching.filter((one) => one === matching.find(({ language }) => language === one.language));
}
