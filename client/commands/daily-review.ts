// `bishop findings` in a terminal: each pattern, then each finding, one keystroke at a time.
import { InputError } from '../../activities/errors.ts';
import type { Directive } from '../../activities/record/directives.ts';
import { readFindings, readPatterns } from '../../activities/record/findings.ts';
import type { Db } from '../../activities/record/tables.ts';
import { oneLine } from '../../activities/text/prose.ts';
import { approveFinding, approvePattern, rejectFinding, rejectPattern, ruleOf } from '../review.ts';
import { findingView, patternView } from '../terminal/lessons.ts';
import { choose, type } from '../terminal/prompts.ts';
import type { Session } from './session.ts';

interface Item {
  view: string;
  scope: string;
  rule: string;
  approve(rule?: string): Promise<Directive>;
  reject(): Promise<unknown>;
}

export async function dailyReview(session: Session, db: Db): Promise<void> {
  for (const pattern of await readPatterns(db)) {
    if (!pattern.findings.some(({ state }) => state === 'proposed')) continue;
    const stays = await decide(session, {
      view: patternView(pattern),
      scope: 'every repository',
      rule: ruleOf(pattern),
      approve: (rule) => approvePattern(db, pattern.topic, { rule }),
      reject: () => rejectPattern(db, pattern.topic),
    });
    if (!stays) return;
  }
  for (const finding of await readFindings(db, { states: ['proposed'] })) {
    const stays = await decide(session, {
      view: findingView(finding),
      scope: 'this repository',
      rule: finding.rule,
      approve: (rule) => approveFinding(db, finding.id, { rule }),
      reject: () => rejectFinding(db, finding.id),
    });
    if (!stays) return;
  }
  session.print('\nThat is all of them.');
}

/** False when the user leaves the review. */
async function decide(session: Session, item: Item): Promise<boolean> {
  session.print(`\n${item.view}`);
  const choices = { skip: 'Skip', approve: 'Approve', reword: 'Reword, then approve', reject: 'Reject' };
  const choice = await choose(`Make it a rule for ${item.scope}? (Ctrl-C leaves)`, choices);
  if (choice === 'reject') await item.reject();
  if (choice !== 'approve' && choice !== 'reword') return !!choice;
  const reworded = choice === 'reword' ? await type('The rule', oneLine(item.rule, 2000)) : undefined;
  if (choice === 'reword' && !reworded) return false;
  try {
    session.print(`It is now directive ${(await item.approve(reworded)).id}.`);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    session.say(error.message);
  }
  return true;
}
