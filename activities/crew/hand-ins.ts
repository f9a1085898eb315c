// What each role hands in. One that does not fit goes back to the model to correct.
import * as z from 'zod';
import { ROLES } from '../../workflows/crew.ts';

const text = z.string().trim().min(1);

function canBeOrdered(steps: { needs?: number[] }[]): boolean {
  const done = new Set<number>();
  for (let before = -1; done.size > before;) {
    before = done.size;
    for (const [i, { needs = i ? [i] : [] }] of steps.entries())
      if (needs.every((need) => done.has(need))) done.add(i + 1);
  }
  return done.size === steps.length;
}

export const PlanHandIn = z.object({
  approach: z
    .string()
    .optional()
    .describe('The approach and why it won, and any doubts about the job. A few sentences.'),
  criteria: z
    .array(text)
    .describe('What must be true when the mission is done, each checkable from the code and tests.'),
  steps: z
    .array(
      z.object({
        title: text.describe('The subject of its commit: short, and in the convention of the recent commits.'),
        instructions: text.describe('What to change, where, and how to know that it works.'),
        needs: z
          .array(z.int())
          .optional()
          .describe(
            'The steps of this list, counted from 1, that must be done first. Left out: the step before. []: none.',
          ),
        files: z
          .array(z.string())
          .optional()
          .describe(
            'The files that its coder will have to read, from the top of the repository. Its brief shows them.',
          ),
      }),
    )
    .max(500)
    .refine(canBeOrdered, '`needs` must name other steps of this list, from 1, and no step may come to need itself.'),
  answer: z
    .string()
    .optional()
    .describe('Only if the goal is a question that you can answer: the whole answer, in Markdown.'),
});
export type PlanHandIn = z.infer<typeof PlanHandIn>;

export const WorkHandIn = z.object({
  summary: text.describe("What you changed, and why. In a step's first round it becomes the body of the commit."),
  commit_subject: z.string().optional().describe("Only if the step's title will not do as the commit's subject."),
  commit_body: z
    .string()
    .optional()
    .describe(
      'Only in a later round, if the body has become untrue: what the whole step changes, with no word of the review.',
    ),
  assumptions: z.array(z.string()).optional().describe('Choices you made where the brief was silent or unclear.'),
  replies: z
    .array(z.object({ id: z.string(), reply: z.string() }))
    .optional()
    .describe('What you did about each review issue.'),
  screenshots: z
    .array(text)
    .max(4)
    .optional()
    .describe('Paths of pictures that show the work, for the reviewer and the human.'),
  no_change_reason: z.string().optional().describe('Only if the step rightly changes no file: why.'),
  replan: z.string().optional().describe('Only if this step or a later one cannot work as planned: what you found.'),
});
export type WorkHandIn = z.infer<typeof WorkHandIn>;

export const ReviewHandIn = z.object({
  issues: z
    .array(
      z.object({
        severity: z.enum(['critical', 'warning']),
        summary: text.describe('Where, what goes wrong, and what would put it right.'),
        id: z.string().optional().describe('The id of the earlier issue that this still is.'),
      }),
    )
    .describe('Every issue that is open now, old or new. Empty if there are none.'),
  criteria: z
    .array(
      z.object({
        criterion: z.union([text, z.int()]).describe('Its number, or its wording.'),
        met: z
          .union([z.boolean(), z.literal('unknown')])
          .describe('"unknown" if nothing that you can read or run shows it.'),
        evidence: z.string(),
      }),
    )
    .optional()
    .describe('Only when the brief asks for them.'),
  replan: z.string().optional().describe('Only if the plan itself is wrong: why. This brings a new plan.'),
});
export type ReviewHandIn = z.infer<typeof ReviewHandIn>;

export const NotesHandIn = z.object({
  text: text,
  findings: z
    .array(
      z.object({
        role: z.enum(ROLES).describe('Who got it wrong.'),
        topic: text.describe('One to three generic words, naming no project, client or file.'),
        observation: text.describe('What happened.'),
        rule: text.max(2000).describe('One imperative sentence that would have prevented it.'),
      }),
    )
    .max(50)
    .optional(),
});
export type NotesHandIn = z.infer<typeof NotesHandIn>;
