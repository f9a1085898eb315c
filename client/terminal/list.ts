// How a list of missions looks in a terminal.

import { ageOf, dollars, lines, oneLine } from '../../activities/base/text/prose.ts';
import { phaseOf } from '../../activities/record/documents/sections.ts';
import type { MissionStatus } from '../../activities/record/missions.ts';
import { shortName } from '../repositories.ts';
import { activityOf } from './mission.ts';
import { fitted, ink, inState } from './style.ts';

export function missionList(missions: MissionStatus[]): string {
  const idWidth = missions.reduce((widest, { id }) => Math.max(widest, id.length), 0);
  const rows = missions.map((mission) => {
    const { id, state, steps, costUsd, title, repo, questions, doing, waitingFor, createdAt, endedAt, caveats } =
      mission;
    const phase =
      state === 'done' && caveats.length
        ? ink.yellow('done (!)'.padEnd(10))
        : inState(state, phaseOf(mission).padEnd(10));
    const done = `${steps.filter((step) => step.state === 'done').length}/${steps.filter((step) => step.state !== 'dropped').length}`;
    const notes = [
      ...(caveats.length ? [oneLine(caveats.join('; '))] : []),
      ...questions.map(({ text }) => oneLine(text)),
      ...(doing?.retryAt ? [activityOf(doing)] : []),
      ...(waitingFor && state === 'queued' ? [`Waits for ${waitingFor}`] : []),
    ];
    return lines(
      fitted(`${id.padEnd(idWidth)}  ${phase} ${done.padStart(5)} ${dollars(costUsd).padStart(8)}`),
      fitted(`  ${ink.dim(`${shortName(repo)} · ${ageOf(endedAt ?? createdAt)} ·`)} ${title}`),
      ...notes.map((note) => fitted(ink.yellow(`  ↳ ${note}`))),
    );
  });
  return rows.join('\n');
}
