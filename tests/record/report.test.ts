import { expect, test } from 'vitest';
import { report } from '../../activities/record/documents/report.ts';

/** A finished mission of `steps` like steps, in which every text is `text`. */
function recordOf(steps, text, round = {}) {
  const each = (make) => Array.from({ length: steps }, (_, i) => make(i + 1));
  const criteria = each((n) => `${n} ${text}`).slice(0, 20);
  const review = (step) => ({
    issues: ['warning', 'critical'].map((severity, i) => ({ id: `${step}.${i + 1}`, severity, summary: text })),
    criteria: criteria.map((criterion) => ({ criterion, met: true, evidence: text })),
    testChanges: [text],
  });
  return {
    status: {
      id: 'night',
      title: 'Export the ledger',
      state: 'done',
      tests: 'failing',
      repo: 'git@git.example.invalid:team/shop.git',
      branch: 'bishop/night',
      costUsd: 1,
      createdAt: 0,
      endedAt: 1,
      questions: [],
      caveats: [],
      steps: each((id) => ({ id, title: 'Parse rows', state: 'done', commit: 'f'.repeat(40) })),
    },
    request: { goal: text },
    launch: { test: 'npm test', baseline: [{ name: 'test', passed: true, output: 'fine' }] },
    head: 'f'.repeat(40),
    plan: { criteria },
    debrief: text,
    rounds: each((step) => ({
      step,
      round: 5,
      coder: 'senior',
      summary: text,
      ignored: [],
      assumptions: [text],
      review: review(step),
      ...round,
    })),
  };
}

test('the report says plainly what was waived and that the tests fail, and how to fetch a remote’s branch', () => {
  const markdown = report(
    recordOf(1, 'Drops a row.', {
      waivedBy: 'user',
      checks: { results: [{ name: 'test', passed: false, output: '1 failed' }] },
    }),
    [],
  );
  expect(markdown).toContain('| test | `npm test` | passed | **fails** |');
  expect(markdown).toContain('```\n1 failed');
  expect(markdown).toContain('## Waived issues\n\n- 1.2, waived by user: Drops a row.');
  expect(markdown).toContain('git fetch git@git.example.invalid:team/shop.git bishop/night');
});

test('a report does not credit a mission that committed nothing with tests that pass', () => {
  const record = recordOf(1, 'Nothing to change.');
  record.status.tests = 'passing';
  expect(report(record, [])).toContain('The tests pass.');
  record.status.steps[0].commit = undefined;
  expect(report(record, [])).toContain('**. Nothing has been committed. It took');
});

test('a long mission’s report fits a pull request’s body, names every commit, and says what it leaves out', () => {
  const markdown = report(recordOf(40, 'A long account. '.repeat(1000), { waivedBy: 'user' }), []);
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown.match(/\*\*Parse rows\*\*/g)).toHaveLength(40);
  expect(markdown.match(/…and \d+ more, in debrief\.md/g)).toHaveLength(4);
});
