// The demo's sample repository, and what its scripted crew does there.
import { approve, bash, edit, handIn, notesOf, read, reject, tool, write } from '../support/script.ts';

const testFile = (name, ...checks) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { ${name} } from '../bill.js';\n\n` +
  `test('${name}', () => {\n${checks.map((check) => `  assert.${check};\n`).join('')}});\n`;

export const files = {
  'package.json': '{ "name": "bill", "type": "module", "scripts": { "test": "node --test" } }\n',
  'AGENTS.md': 'Money is in whole cents.\n',
  'bill.js': 'export const total = (prices) => prices.reduce((sum, price) => sum + price, 0);\n',
  'test/total.test.js': testFile('total', 'equal(total([250, 100]), 350)'),
};

export const goal = 'Add tips, and split a bill between diners';
export const guidance = 'The first diner pays the odd cents.';

const TIP = 'export const tip = (cents, percent) => (cents * percent) / 100;\n';
const SHARES = [
  'Array(diners).fill(Math.round(cents / diners))',
  'Array(diners).fill(Math.floor(cents / diners))',
  'Array(diners).fill(Math.ceil(cents / diners))',
  'Array.from({ length: diners }, (_, i) => Math.floor((cents + i) / diners))',
  'Array.from({ length: diners }, (_, i) => Math.floor(cents / diners) + (i === diners - 1 ? cents % diners : 0))',
  'Array.from({ length: diners }, (_, i) => Math.floor(cents / diners) + (i === 0 ? cents % diners : 0))',
];
const ATTEMPTS = [
  'Rounds each share to the nearest cent.',
  'Rounds each share down.',
  'Rounds each share up.',
  'Spreads the odd cents over the last diners.',
  'Gives the odd cents to the last diner.',
  'Adds split(). The first diner pays the odd cents, so the shares add up.',
];
const OBJECTIONS = [
  'split(100, 3) adds up to 99: a cent is lost.',
  'The shares still fall short of the bill.',
  'Now the diners pay more than the bill.',
  'The shares add up, but nothing says who should pay the odd cents.',
  'Who pays the odd cents is still a guess, and it is a matter of policy.',
];

function coder({ step, round }) {
  const check = bash('npm test');
  if (step === 1 && round === 1) {
    const tests = write('test/tip.test.js', testFile('tip', 'equal(tip(1000, 15), 150)'));
    return [
      read('bill.js'),
      [edit('bill.js', 'export const total', `${TIP}export const total`), tests],
      check,
      handIn('Adds tip().'),
    ];
  }
  if (step === 1) {
    return [
      edit('bill.js', '(cents * percent) / 100', 'Math.round((cents * percent) / 100)'),
      check,
      handIn('Adds tip(), in whole cents.'),
    ];
  }
  const change =
    round === 1
      ? [
          edit(
            'bill.js',
            'export const total',
            `export const split = (cents, diners) => ${SHARES[0]};\nexport const total`,
          ),
          write('test/split.test.js', testFile('split', 'deepEqual(split(900, 3), [300, 300, 300])')),
        ]
      : edit('bill.js', SHARES[round - 2], SHARES[round - 1]);
  return [change, check, handIn(ATTEMPTS[round - 1])];
}

const criteria = ['Tips are whole cents.', 'The shares of a split add up to the bill.'];
const finding = {
  role: 'junior',
  topic: 'rounding',
  observation: 'Three ways of rounding a share each lost or invented cents.',
  rule: 'When dividing money, test that the parts add up to the whole.',
};

export const crew = {
  orchestrator: () => [
    [read('bill.js'), read('test/total.test.js')],
    tool('submit_plan', {
      approach: 'Two small functions beside total(), each with its own test.',
      criteria,
      steps: [
        { title: 'Add tips', instructions: 'Add tip(cents, percent) to bill.js, with a test.' },
        { title: 'Split a bill between diners', instructions: 'Add split(cents, diners) to bill.js, with a test.' },
      ],
    }),
  ],
  junior: coder,
  senior: coder,
  reviewer({ step, round }) {
    if (step === 1)
      return [
        round === 1
          ? reject('tip(999, 15) gives a fraction of a cent.')
          : approve('A negative percent is not refused.'),
      ];
    if (round <= OBJECTIONS.length) return [reject(OBJECTIONS[round - 1], round > 1 ? '2.1' : undefined)];
    return [
      tool('submit_review', {
        issues: [],
        criteria: criteria.map((criterion) => ({ criterion, met: true, evidence: 'Read in bill.js.' })),
      }),
    ];
  },
  writer({ step }) {
    if (step === 1) return [notesOf('tip() is in bill.js, and rounds to whole cents.')];
    if (step === 2) return [notesOf('tip() and split() are in bill.js. The first diner pays the odd cents.', finding)];
    return [notesOf('bill.js has tip() and split(). Who pays the odd cents took a ruling: the first diner does.')];
  },
};
