// What Bishop knows of one package manager or build tool.
import type { Project } from '../project.ts';

export interface Ecosystem {
  name: string;
  /** Files at the top of a project, any one of which marks it as this kind. */
  marks: string[];
  /** For a kind that a file's name alone does not show. */
  recognises?(project: Project): boolean;
  /** Of the managers that share a language, the first that matches is used. */
  language: string;
  /** Projects of any language may have one of these, so it counts only where nothing before it has tests. */
  fallback?: boolean;
  /** Whether the projects in its folders are parts of it, which are set up from here. */
  hasMembers?(project: Project): boolean;
  /** Whether a member's tests and checks can run alone, in its own folder. */
  membersRunAlone?: boolean;
  /** `practice` is the text of the project's hooks and CI, which shows what it runs. */
  setup?(project: Project, practice: string): string | undefined;
  test(project: Project): string | undefined;
  /** What might be checks, by name. */
  checks?(project: Project, practice: string): Record<string, string | false>;
  /** Compiles what its own tests may not. It counts only where no other kind has the tests. */
  compile?(project: Project): string | undefined;
  registry?: Registry;
}

export interface Registry {
  /** Matches a set-up command that uses this manager. */
  command: RegExp;
  /** Its configuration, by its place under a home. It may hold tokens, so only set-up sees it whole. */
  files: string[];
  variables: RegExp;
  /** Its default registry serves private packages too, so an install may need a token for it. */
  privateByDefault?: boolean;
  /**
   * Run in an empty folder with that configuration. The URLs it prints and the hosts it contacts are the registries.
   * Where a manager cannot print its download host, this fetches one small, well-known package and runs none of it.
   */
  probe: string;
}
