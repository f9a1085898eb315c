// `bishop findings` in a terminal: each pattern, then each finding.
import { InputError } from '../../activities/base/errors.ts';
import { count, oneLine } from '../../activities/base/text/prose.ts';
import type { Directive } from '../../activities/lessons/directives.ts';
import type { Bishop } from '../bishop.ts';
import { ruleOf } from '../lessons.ts';
import { findingView, patternView } from '../terminal/lessons.ts';
import { choose, type } from '../terminal/prompts.ts';
import type { Session } from './session.ts';

interface Item {
  view: string;
  scope: string;
  rule: string;
  approve(rule: string): Promise<Directive>;
  reject(): Promise<unknown>;
}

/** Skip is first, so that a stray Enter decides nothing. */
const CHOICES = { skip: 'Skip', approve: 'Approve', reword: 'Reword, then approve', reject: 'Reject' };

export async function dailyReview(session: Session, bishop: Bishop): Promise<void> {
  const waiting = async (): Promise<number> => (await bishop.findings()).length;
  session.print(`${count(await waiting(), 'finding')} to review. Ctrl-C leaves, and keeps what you have decided.`);
  for await (const item of itemsIn(bishop)) {
    session.print(`\n${item.view}`);
    if (!(await decide(session, item))) break;
  }
  const left = await waiting();
  session.print(left ? `\n${count(left, 'finding')} left for another day.` : '\nNo findings are waiting.');
}

/** The findings are read after the patterns are decided, since that settles some of them. */
async function* itemsIn(bishop: Bishop): AsyncGenerator<Item> {
  for (const pattern of await bishop.patterns()) {
    if (!pattern.findings.some(({ state }) => state === 'proposed')) continue;
    yield {
      view: patternView(pattern),
      scope: 'every repository',
      rule: ruleOf(pattern),
      approve: (rule) => bishop.approvePattern(pattern.topic, { rule }),
      reject: () => bishop.rejectPattern(pattern.topic),
    };
  }
  for (const finding of await bishop.findings()) {
    yield {
      view: findingView(finding),
      scope: 'its repository',
      rule: finding.rule,
      approve: (rule) => bishop.approveFinding(finding.id, { rule }),
      reject: () => bishop.rejectFinding(finding.id),
    };
  }
}

/** False when the user leaves the review. */
async function decide(session: Session, item: Item): Promise<boolean> {
  const choice = await choose(`Make it a rule for ${item.scope}?`, CHOICES);
  if (!choice || choice === 'skip') return !!choice;
  const rule = choice === 'reword' ? await type('The rule', oneLine(item.rule, item.rule.length + 1)) : item.rule;
  if (rule === undefined) return false;
  try {
    if (choice === 'reject') await item.reject();
    else session.print(`It is now directive ${(await item.approve(rule)).id}.`);
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    session.say(error.message);
    return decide(session, item);
  }
}
