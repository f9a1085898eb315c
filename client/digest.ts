// The night in one page, with what needs the user first.
import { sum } from '../activities/base/lists.ts';
import { abridged } from '../activities/base/text/abridged.ts';
import { code, inline, section } from '../activities/base/text/markdown.ts';
import { bullets, count, dollars, lines, type Part, paragraphs } from '../activities/base/text/prose.ts';
import type { Drift } from '../activities/git/drift.ts';
import { readDrift } from '../activities/missions/shipping/changes.ts';
import { caveatsLine } from '../activities/record/documents/checks.ts';
import { conflictsOf, driftLine } from '../activities/record/documents/drift.ts';
import { standing, testsLine } from '../activities/record/documents/sections.ts';
import { answerOf, readMissionRecord, testChangesOf, waiversOf } from '../activities/record/mission-record.ts';
import { type Mission, type MissionStatus, missionsIn, UNFINISHED } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';
import { headlineOf } from '../workflows/status.ts';
import { shortName } from './repositories.ts';

const DAY_MS = 24 * 3_600_000;
/** Of those that are over, which each cost a look at the repository. */
const MOST_ENDED = 40;
const GROUPS = ['Needs you', 'Done, but look first', 'Ready to review', 'Still working', 'Nothing left to do'] as const;

export interface Digest {
  /** In the order of the page. */
  missions: (MissionStatus & { drift: Drift | null })[];
  markdown: string;
}

interface Entry {
  status: Digest['missions'][number];
  group: (typeof GROUPS)[number];
  notes: Part[];
}

/** Every unfinished mission, and those that ended within a day of the last to end, so that a weekend loses nothing. */
export async function readDigest(db: Db): Promise<Digest> {
  const ended = db.selectFrom('missions').selectAll().where('ended_at', 'is not', null).orderBy('ended_at', 'desc');
  const latest = await ended.limit(MOST_ENDED + 1).execute();
  const night = latest.filter(({ ended_at }) => (ended_at ?? 0) > (latest[0]?.ended_at ?? 0) - DAY_MS);
  const missions = [...(await missionsIn(db, UNFINISHED)), ...night.slice(0, MOST_ENDED)];
  const entries = await Promise.all(missions.map((mission) => entryOf(db, mission)));
  const groups = GROUPS.map((group) => entries.filter((entry) => entry.group === group));
  const spent = sum(entries.map(({ status }) => status.costUsd));
  const markdown = paragraphs(
    `# ${count(entries.length, 'mission')}, ${dollars(spent)}`,
    ...groups.map((members) => section(members[0]?.group ?? '', bullets(members.map(item)))),
    night.length > MOST_ENDED && `More have ended: ${code('bishop status --all')}`,
  );
  return { missions: groups.flat().map(({ status }) => status), markdown };
}

function item({ status, notes }: Entry): string {
  const { title, repo, costUsd } = status;
  const heading = `**${inline(title)}** in ${inline(shortName(repo))}: ${standing(status)}, ${dollars(costUsd)}`;
  return lines(heading, bullets(notes.flatMap((note) => note || [])));
}

async function entryOf(db: Db, mission: Mission): Promise<Entry> {
  const record = await readMissionRecord(db, mission.id);
  const drift = mission.state === 'done' ? await readDrift(db, mission) : undefined;
  const status = { ...record.status, drift: drift ?? null };
  const { id, state, questions, cause, pullRequest, waitingFor } = status;
  const entry = (group: Entry['group'], next: string, ...notes: Part[]): Entry => ({
    status,
    group,
    notes: [
      ...notes.map((note) => note && inline(note, 300)),
      pullRequest && code(pullRequest),
      code(`bishop ${next}`),
    ],
  });
  if (questions.length)
    return entry(
      'Needs you',
      `status ${id}`,
      ...questions.map((asked) => `${headlineOf(asked)}. ${asked.text.split('\n')[0]}`),
    );
  if (state === 'failed') return entry('Needs you', `status ${id}`, cause);
  if (state === 'cancelled') return entry('Nothing left to do', `status ${id}`, cause);
  if (state !== 'done') return entry('Still working', `watch ${id}`, waitingFor && `Waits for ${waitingFor}.`);
  if (drift?.merged) return entry('Nothing left to do', `report ${id}`, driftLine(drift), caveatsLine(status));

  const conflicts = drift ? conflictsOf(drift).join(', ') : '';
  const concerns = [
    ...(status.caveats.length ? [caveatsLine(status)] : []),
    ...waiversOf(record).map(({ summary }) => `Waived: ${summary}`),
    ...testChangesOf(record).map((change) => `Changed tests. ${change}`),
  ];
  if (drift && conflicts)
    return entry(
      'Needs you',
      `continue ${id} --update`,
      `${driftLine(drift)} See: ${conflicts}`,
      ...abridged(concerns, 4),
    );
  if (concerns.length) return entry('Done, but look first', `report ${id}`, ...abridged(concerns, 4));
  return entry('Ready to review', `report ${id}`, answerOf(record) ?? testsLine(status), drift && driftLine(drift));
}
