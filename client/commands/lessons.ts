// findings, patterns, directives and import.
import { bullets, count, lines, paragraphs } from '../../activities/base/text/prose.ts';
import { DIRECTIVES_CAP, type Directive, largestTotal } from '../../activities/lessons/directives.ts';
import type { Approval, Scope } from '../lessons.ts';
import { directiveView, findingView, patternView } from '../terminal/lessons.ts';
import { ink, passage } from '../terminal/style.ts';
import type { Session } from './session.ts';

const showDirective = (session: Session, directive: Directive): void =>
  session.result(directive, () => directiveView(directive));

export async function findings(session: Session, { all }: { all?: boolean }): Promise<void> {
  const bishop = await session.bishop();
  const found = await bishop.findings({ all });
  if (session.interactive && !all && found.length)
    return (await import('./daily-review.ts')).dailyReview(session, bishop);
  const how = found.some(({ state }) => state === 'proposed')
    ? 'Decide with: bishop findings approve N, or bishop findings reject N'
    : 'No findings are waiting.';
  session.result(found, () => paragraphs(...found.map(findingView), how));
}

export async function approveFinding(session: Session, id: number, approval: Approval): Promise<void> {
  showDirective(session, await (await session.bishop()).approveFinding(id, approval));
}

export async function rejectFinding(session: Session, id: number): Promise<void> {
  session.result(
    await (await session.bishop()).rejectFinding(id),
    () => `Rejected finding ${id}. It will not come back.`,
  );
}

export async function patterns(session: Session): Promise<void> {
  const found = await (await session.bishop()).patterns();
  const how = found.length
    ? 'Make one a rule for every repository with: bishop patterns approve TOPIC'
    : 'No patterns are waiting. A pattern is a topic found in two repositories.';
  session.result(found, () => paragraphs(...found.map(patternView), how));
}

export async function approvePattern(session: Session, topic: string, approval: Approval): Promise<void> {
  showDirective(session, await (await session.bishop()).approvePattern(topic, approval));
}

export async function rejectPattern(session: Session, topic: string): Promise<void> {
  const rejected = await (await session.bishop()).rejectPattern(topic);
  session.result({ rejected }, () => `Rejected ${count(rejected.length, 'finding')}.`);
}

export async function directives(session: Session, { all }: { all?: boolean }): Promise<void> {
  const listed = await (await session.bishop()).directives({ all });
  const used = largestTotal(listed.filter(({ retiredAt }) => !retiredAt));
  const footer = listed.length
    ? ink.dim(`The most that binds one repository: ${used} of ${DIRECTIVES_CAP} characters.`)
    : 'No directives are in force. Add one with: bishop directives add "rule"';
  session.result(listed, () =>
    paragraphs(...listed.map((directive) => directiveView(directive, directive.effect)), footer),
  );
}

export async function addDirective(session: Session, rule: string, scope: Scope): Promise<void> {
  showDirective(session, await (await session.bishop()).addDirective(rule, scope));
}

export async function retireDirective(session: Session, id: number): Promise<void> {
  showDirective(session, await (await session.bishop()).retireDirective(id));
}

export async function importFolder(
  session: Session,
  folder: string,
  options: { repo?: string; global?: boolean },
): Promise<void> {
  const imported = await (await session.bishop()).import(folder, options);
  const { directives, findings, alreadyThere, skipped, repository } = imported;
  const bound = options.global ? 'every repository' : repository;
  session.result(imported, () =>
    passage(
      lines(
        `Imported ${count(directives, 'directive')} and ${count(findings, 'finding')}.${alreadyThere ? ` Already there: ${alreadyThere}.` : ''}`,
        directives && bound && `The directives bind ${bound}.`,
        findings && 'A finding binds nobody until you approve it here: bishop findings --all',
        skipped.length && `Skipped:\n${bullets(skipped)}`,
      ),
    ),
  );
}
