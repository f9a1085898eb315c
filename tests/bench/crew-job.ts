// One crew mission of four steps and a fix round: its repository, and all that each role does and says.
import { approve, bash, edit, handIn, notesOf, read, reject, tool } from '../support/script.ts';
import { moduleOf } from './sources.ts';

const AREAS = ['storage', 'traffic', 'compute', 'support'];
const STEP_WITH_A_FIX = 2;
const pathOf = (area) => `src/${area}.js`;

export const GOAL = 'Give storage, traffic, compute and support each a monthly cap on its charges';
export const TEST = 'node test.js';

export const FILES = {
  'README.md': '# Charges\n\nEach file in src/ prices one service by tier. Run the tests with `node test.js`.\n',
  'package.json': '{ "type": "module" }\n',
  'test.js': `import assert from 'node:assert';

for (const area of ${JSON.stringify(AREAS)}) {
  const charges = await import(\`./src/\${area}.js\`);
  assert.equal(charges[\`\${area}Tier1\`](2), 198);
  if (charges.capped) assert.equal(charges.capped(1e9), charges.CAP);
  console.log(\`ok \${area}\`);
}
`,
  ...Object.fromEntries(AREAS.map((area) => [pathOf(area), moduleOf(area)])),
};

const DRAFT = "export const revision = 'draft';\n";
const capOf = (cents) => `export const CAP = ${cents};\n`;
const withCap = (cents) =>
  `${DRAFT}\n/** The most that a month can cost. */\n${capOf(cents)}\nexport const capped = (cents) => Math.min(cents, CAP);\n`;

export const EXPECTED = Object.fromEntries(
  AREAS.map((area) => [pathOf(area), moduleOf(area).replace(DRAFT, withCap(50_000))]),
);

export const SURVEY = ['README.md', 'test.js', pathOf(AREAS[0])].map((path) => read(path));
export const CRITERIA = ['Each service exports a cap of $500 and a function that applies it.'];
export const DEBRIEF = 'All four services now have a cap of $500 a month. One step took a second round, over units.';

/** A round has the turns of its coder and its reviewer, and what each says at the end. */
function roundOf(area, change, summary, issue?) {
  const path = pathOf(area);
  return { coding: [read(path), edit(path, ...change), bash(TEST)], summary, reviewing: [read(path)], issue };
}

export const STEPS = AREAS.map((area, i) => {
  const summary = `Added CAP and capped() to ${pathOf(area)}. The tests pass.`;
  const issue = `CAP in ${pathOf(area)} is in dollars, but charges are in cents. It should be 50000.`;
  return {
    title: `Cap the charges for ${area}`,
    instructions: `In ${pathOf(area)}, export CAP, which is $500, and capped(cents), which applies it. Run ${TEST}.`,
    rounds:
      i + 1 === STEP_WITH_A_FIX
        ? [
            roundOf(area, [DRAFT, withCap(500)], summary, issue),
            roundOf(area, [capOf(500), capOf(50_000)], `${summary} CAP is now in cents.`),
          ]
        : [roundOf(area, [DRAFT, withCap(50_000)], summary)],
    notes: `Step ${i + 1} is done: ${pathOf(area)} exports CAP, in cents, and capped().`,
  };
});

const roundIn = ({ step, round }) => STEPS[step - 1].rounds[round - 1];

/** The job as Bishop's scripted crew plays it. */
export const CREW = {
  orchestrator: () => [
    SURVEY,
    tool('submit_plan', {
      criteria: CRITERIA,
      steps: STEPS.map(({ title, instructions }) => ({ title, instructions })),
    }),
  ],
  junior: (call) => [...roundIn(call).coding, handIn(roundIn(call).summary)],
  reviewer: (call) => {
    const { reviewing, issue } = roundIn(call);
    const criteria = CRITERIA.map((criterion) => ({ criterion, met: true, evidence: 'All four files have both.' }));
    const passed = call.step === STEPS.length ? tool('submit_review', { issues: [], criteria }) : approve();
    return [...reviewing, issue ? reject(issue) : passed];
  },
  writer: ({ index }) => [notesOf(STEPS[index]?.notes ?? DEBRIEF)],
};
