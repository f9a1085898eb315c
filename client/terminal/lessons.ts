// How findings, patterns and directives look in a terminal.
import { count, lines, oneLine } from '../../activities/base/text/prose.ts';
import type { Directive, Rate } from '../../activities/lessons/directives.ts';
import type { Finding, Pattern } from '../../activities/lessons/findings.ts';
import { NAMES } from '../../workflows/crew.ts';
import { ruleOf } from '../lessons.ts';
import { ink, passage } from './style.ts';

const facts = (...parts: (string | false | null)[]): string => ink.dim(passage(parts.filter(Boolean).join(' · '), 2));

const titled = (name: string, topic: string | null): string => `${ink.bold(name)}${topic ? `  ${topic}` : ''}`;

const ruleView = (rule: string): string => ink.cyan(passage(`Rule: ${rule}`, 2));

export function findingView({
  id,
  topic,
  role,
  state,
  count: times,
  observation,
  rule,
  repository,
  mission,
  step,
  directive,
}: Finding): string {
  return lines(
    titled(`Finding ${id}`, topic),
    facts(
      state !== 'proposed' && `${state}${directive ? ` as directive ${directive}` : ''}`,
      role && NAMES[role],
      times > 1 && `seen ${times} times`,
      mission ? `${mission}${step ? `, step ${step}` : ''}` : 'imported',
      repository,
    ),
    passage(observation, 2),
    ruleView(rule),
  );
}

export function patternView(pattern: Pattern): string {
  return lines(
    titled('Pattern', pattern.topic),
    facts(`in ${pattern.repositories} repositories`),
    ...pattern.findings
      .slice(0, 5)
      .map(({ id, repository, observation }) =>
        passage(`- Finding ${id}, ${oneLine(repository)}: ${oneLine(observation)}`, 2),
      ),
    pattern.findings.length > 5 && `  …and ${pattern.findings.length - 5} more`,
    ruleView(ruleOf(pattern)),
  );
}

const rateOf = ({ findings, steps }: Rate): string =>
  `${steps ? (findings / steps).toFixed(2) : '–'} (${count(findings, 'finding')} in ${count(steps, 'step')})`;

export function directiveView(
  { id, rule, role, repository, topic, retiredAt }: Directive,
  effect?: { before: Rate; after: Rate } | null,
): string {
  return lines(
    titled(`Directive ${id}`, topic),
    facts(!!retiredAt && 'retired', role ? `${NAMES[role]} only` : 'every role', repository ?? 'every repository'),
    passage(rule, 2),
    effect &&
      lines(
        `  Findings a step, before: ${rateOf(effect.before)}`,
        `  Findings a step, after:  ${rateOf(effect.after)}`,
      ),
  );
}
