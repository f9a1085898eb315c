import { section } from '../../base/text/markdown.ts';
import { clip, lines, paragraphs } from '../../base/text/prose.ts';
import { NOTES_LIMIT } from '../../crew/brief.ts';
import { NotesHandIn } from '../../crew/hand-ins.ts';
import { debriefTask, notesTask } from '../../crew/tasks/writer.ts';
import { fileFinding, knownTopics } from '../../lessons/findings.ts';
import { writeArtifact } from '../../record/artifacts.ts';
import { readCalls, unnotedIn } from '../../record/calls.ts';
import { plansMade } from '../../record/planning.ts';
import { index } from '../../record/search.ts';
import type { WorkspaceWork } from '../leased.ts';
import { callRole, readBriefing } from './call.ts';

export const writer: WorkspaceWork<'writer'> = async (lease, workspace, { step }) => {
  const { id: mission, repository, title } = lease.mission;
  const briefing = await readBriefing(lease);
  const { result, close } = await callRole(lease, workspace, briefing, {
    role: 'writer',
    key: step ? `notes ${step}` : `debrief ${await plansMade(lease.db, mission)}`,
    step,
    doing: step ? 'taking notes' : 'writing the debrief',
    handIn: NotesHandIn,
    task: async () => {
      const topics = section('Known topics', (await knownTopics(lease.db)).join(', '));
      if (step) return paragraphs(topics, notesTask(briefing, step));
      const unnoted = unnotedIn(briefing.status.steps, await readCalls(lease.db, mission));
      return paragraphs(topics, debriefTask(briefing, unnoted));
    },
  });
  if ('stopped' in result) {
    await close({ kind: 'noted', text: `Wrote nothing: ${result.stopped}.` }, {});
    return {};
  }

  const { text, findings = [] } = result.handIn;
  const filed = findings.map(({ topic, observation }) => `Finding (${topic}): ${observation}`);
  await close(
    { kind: 'noted', text: lines(step ? 'Updated the context.' : 'Wrote the debrief.', ...filed) },
    {},
    async (tx) => {
      await writeArtifact(tx, mission, step ? 'notes' : 'debrief', step ? clip(text, NOTES_LIMIT) : text);
      if (!step) await index(tx, { kind: 'debrief', mission, repository, title, body: text });
      for (const finding of findings) await fileFinding(tx, repository, finding, { mission, step: step ?? null });
    },
  );
  return {};
};
