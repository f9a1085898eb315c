// The part of the client that needs only the record, and so works with nothing running.
import type { PullRequest } from '../activities/forge/pull-request.ts';
import type { Drift } from '../activities/git/drift.ts';
import type { Directive } from '../activities/lessons/directives.ts';
import type { Finding, Pattern } from '../activities/lessons/findings.ts';
import { type MissionEvent, readEvents } from '../activities/record/events.ts';
import { resolveId } from '../activities/record/ids.ts';
import {
  getMission,
  listMissions,
  type MissionStatus,
  missionStatus,
  workflowIdOf,
} from '../activities/record/missions.ts';
import type { Hit } from '../activities/record/search.ts';
import type { Stats } from '../activities/record/stats.ts';
import type { Db } from '../activities/record/tables.ts';
import type { Cleaned } from './clean.ts';
import type { Digest } from './digest.ts';
import type { CallLog, Report } from './documents.ts';
import type { Imported } from './import/import.ts';
import type { Approval, MeasuredDirective, Scope } from './lessons.ts';

// Each is loaded when it is first used, which keeps `bishop status` quick.
const documents = () => import('./documents.ts');
const review = () => import('./lessons.ts');

export class Records {
  protected readonly db: Db;

  protected constructor(db: Db) {
    this.db = db;
  }

  /** The whole id of the one mission that a part of an id names. Every method that takes an id takes such a part. */
  resolve(id: string): Promise<string> {
    return resolveId(this.db, id);
  }

  /** The mission's own id, unless a Schedule started it. */
  async workflowId(id: string): Promise<string> {
    return workflowIdOf(await getMission(this.db, await this.resolve(id)));
  }

  async status(id: string): Promise<MissionStatus> {
    return this.statusOf(await this.resolve(id));
  }

  /** For a whole id, which need not be looked for. */
  protected async statusOf(id: string): Promise<MissionStatus> {
    return missionStatus(await getMission(this.db, id));
  }

  /** Blocked missions first, then working ones, then those that are over, latest first. */
  async list(mostEnded?: number, { repo }: { repo?: string } = {}): Promise<MissionStatus[]> {
    const known =
      repo === undefined ? undefined : await (await import('./repositories.ts')).repositoriesNamed(this.db, repo);
    return listMissions(this.db, mostEnded, known);
  }

  /** How the mission's base has moved, and what conflicts. Null if it has not, or the repository cannot be read. */
  async drift(id: string): Promise<Drift | null> {
    const { readDrift } = await import('../activities/missions/shipping/changes.ts');
    return (await readDrift(this.db, await getMission(this.db, await this.resolve(id)))) ?? null;
  }

  /** The latest missions on one page, with what needs the user first. */
  async digest(): Promise<Digest> {
    return (await import('./digest.ts')).readDigest(this.db);
  }

  /** What the mission's branch changes, as a patch, or with `stat` as a list of files. */
  async diff(id: string, { stat = false }: { stat?: boolean } = {}): Promise<Buffer> {
    const { readChanges } = await import('../activities/missions/shipping/changes.ts');
    return readChanges(this.db, await getMission(this.db, await this.resolve(id)), stat);
  }

  /** Pushes the mission's branch and opens a pull request, or else gives the link at which to open one. */
  async pr(id: string): Promise<PullRequest> {
    const { openPullRequest } = await import('../activities/missions/shipping/pull-request.ts');
    return openPullRequest(this.db, await this.resolve(id), { unattended: !process.stdin.isTTY });
  }

  /** Removes workspaces and merged branches that are no longer needed, and never the only copy of anything. */
  async clean({ dryRun = false }: { dryRun?: boolean } = {}): Promise<Cleaned> {
    return (await import('./clean.ts')).clean(this.db, dryRun);
  }

  /** The morning review. It also writes the mission's folder, which a machine that did not run it lacks. */
  async report(id: string): Promise<Report> {
    return (await documents()).readReport(this.db, await this.resolve(id));
  }

  /** The flight recorder, or what it has gained since the event `after`. */
  async log(id: string, after?: number): Promise<MissionEvent[]> {
    return readEvents(this.db, await this.resolve(id), after);
  }

  /** One role's conversation, whole. Its number is in the log. */
  async call(id: string, number: number): Promise<CallLog> {
    return (await documents()).readCallLog(this.db, await this.resolve(id), number);
  }

  async search(text: string): Promise<Hit[]> {
    return (await import('../activities/record/search.ts')).search(this.db, text);
  }

  async stats(): Promise<Stats> {
    return (await import('../activities/record/stats.ts')).readStats(this.db);
  }

  /** Those that are waiting for a decision, unless `all` are asked for. */
  async findings({ all = false }: { all?: boolean } = {}): Promise<Finding[]> {
    const { readFindings } = await import('../activities/lessons/findings.ts');
    return readFindings(this.db, all ? {} : { states: ['proposed'] });
  }

  async approveFinding(id: number, approval?: Approval): Promise<Directive> {
    return (await review()).approveFinding(this.db, id, approval);
  }

  async rejectFinding(id: number): Promise<Finding> {
    return (await review()).rejectFinding(this.db, id);
  }

  async patterns(): Promise<Pattern[]> {
    return (await import('../activities/lessons/findings.ts')).readPatterns(this.db);
  }

  async approvePattern(topic: string, approval?: Approval): Promise<Directive> {
    return (await review()).approvePattern(this.db, topic, approval);
  }

  /** Gives the findings that it rejected. */
  async rejectPattern(topic: string): Promise<number[]> {
    return (await review()).rejectPattern(this.db, topic);
  }

  /** Those in force, unless `all` are asked for. */
  async directives({ all = false }: { all?: boolean } = {}): Promise<MeasuredDirective[]> {
    return (await review()).measureDirectives(this.db, all);
  }

  async addDirective(rule: string, scope?: Scope): Promise<Directive> {
    return (await review()).addOwnRule(this.db, rule, scope);
  }

  async retireDirective(id: number): Promise<Directive> {
    return (await review()).retireRule(this.db, id);
  }

  /** Brings in the original harness's lessons, or another home's. */
  async import(folder: string, { repo, global }: Pick<Scope, 'repo' | 'global'> = {}): Promise<Imported> {
    const [{ importLessons }, { repositoryAt }] = await Promise.all([import('./import/import.ts'), review()]);
    return importLessons(this.db, folder, { repo: repo && (await repositoryAt(repo)), global });
  }
}
