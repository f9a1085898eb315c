// The one table of package managers: how to recognise each, set it up, run its checks, and find its registries.

import type { Project } from '../project.ts';
import type { Ecosystem } from './ecosystem.ts';
import { MANAGED } from './managed.ts';
import { BUILD_TOOLS, NATIVE } from './native.ts';
import { NODE } from './node.ts';
import { BARE_PYTHON, PYTHON } from './python.ts';
import { PYTHON_SETTINGS } from './python-project.ts';
import { SCRIPTING } from './scripting.ts';

export type { Ecosystem, Registry } from './ecosystem.ts';

export const ECOSYSTEMS: Ecosystem[] = [
  ...NODE,
  ...PYTHON,
  ...NATIVE,
  ...SCRIPTING,
  ...MANAGED,
  ...BUILD_TOOLS,
  BARE_PYTHON,
];

/** The files that say what a project installs. */
export const MANIFESTS = [...ECOSYSTEMS.flatMap(({ marks }) => marks), ...PYTHON_SETTINGS];

/** The manager of each language at the top of a project. */
export function ecosystemsOf(project: Project): Ecosystem[] {
  const matching = ECOSYSTEMS.filter(({ marks, recognises }) => marks.some(project.has) || recognises?.(project));
  return matching.filter((one) => one === matching.find(({ language }) => language === one.language));
}
