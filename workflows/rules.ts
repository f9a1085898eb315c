// The rules of a mission. Each function takes it one stage further, or says what halted it.
import { executeChild } from '@temporalio/workflow';
import { type Halt, isHalt } from './activities.ts';
import type { MissionInput } from './contract.ts';
import { NAMES } from './crew.ts';
import { anyWorker, onHost } from './dispatch.ts';
import type { escalation } from './escalation.ts';
import { beginRound, currentStep, JUNIOR_ROUNDS, newStep, type Progress, type Step } from './progress.ts';
import { type Assignment, placeOf, reviewLoop } from './review-loop.ts';

type Advance = Promise<Halt | undefined>;

export async function advance(progress: Progress, input: MissionInput): Advance {
  if (!progress.prepared) return prepare(progress);
  const step = currentStep(progress);
  if (progress.planning || (progress.planWanted && !step?.round)) return plan(progress, input);
  if (!step) return debrief(progress);
  if (step.next === 'commit') return commit(progress, step);
  if (step.next === 'notes') return takeNotes(progress, step);

  const assignment = { post: progress.post, step, last: step === progress.steps.at(-1) };
  const round = step.next === 'round' ? step.round + 1 : step.round;
  if (round <= JUNIOR_ROUNDS) return reviewLoop(assignment, 'junior', JUNIOR_ROUNDS);
  if (round <= step.lastRound) return escalate(progress, assignment);
  return { reason: 'stuck', acceptable: true };
}

async function prepare(progress: Progress): Advance {
  const { post } = progress;
  post.host ??= await anyWorker('Find a host').place({ mission: post.mission });
  const workspace = await onHost(post, 'prepare', 'Clone, set up, and run the tests', {});
  if (isHalt(workspace)) return workspace;
  if (progress.clone === 0) post.tests = workspace.tests;

  // A new clone has only what was committed, so the round in progress is played again.
  const step = currentStep(progress);
  const workWasLost = workspace.clone !== progress.clone && step && step.number > workspace.committed;
  if (workWasLost && step.next !== 'round') Object.assign(step, { next: 'code', waived: false, ciApproved: false });
  progress.clone = workspace.clone;
  progress.prepared = true;
  return undefined;
}

async function plan(progress: Progress, { reviewPlan }: MissionInput): Advance {
  // A steer that arrives once this call has its brief, even while it is blocked, asks for another plan.
  if (!progress.planning) Object.assign(progress, { planning: true, planWanted: false, debriefed: false });
  const summary = `${NAMES.orchestrator} ${progress.plans ? 'revises the plan' : 'plans'}`;
  const planned = await onHost(progress.post, 'orchestrator', summary, { revision: progress.plans });
  if (isHalt(planned)) return planned;
  const accepted = progress.steps.filter((step) => step.next === 'nothing');
  progress.steps = [...accepted, ...planned.titles.map((title, i) => newStep(accepted.length + i + 1, title))];
  progress.plans += 1;
  progress.planning = false;
  return reviewPlan && !progress.planWanted ? { reason: 'plan', acceptable: true } : undefined;
}

async function escalate(progress: Progress, assignment: Assignment): Advance {
  progress.escalations += 1;
  // Here and not in the child, so that the status query shows the step as escalated.
  if (assignment.step.next === 'round') beginRound(assignment.step);
  const { post, step, halt } = await executeChild<typeof escalation>('escalation', {
    workflowId: `${progress.post.mission}~escalation-${progress.escalations}`,
    staticSummary: `Step ${assignment.step.number}: escalated to ${NAMES.senior}, the senior`,
    args: [assignment],
  });
  progress.post = post;
  progress.steps[step.number - 1] = step;
  return halt;
}

async function commit({ post }: Progress, step: Step): Advance {
  const job = { ...placeOf(step), waived: step.waived ?? false, ciApproved: step.ciApproved ?? false };
  const pushed = await onHost(post, 'commit', `Step ${step.number}: commit and push`, job);
  if (isHalt(pushed)) return pushed;
  if (post.tests !== 'none') post.tests = step.testsPassed ? 'passing' : 'failing';
  step.next = 'notes';
  return undefined;
}

async function takeNotes({ post }: Progress, step: Step): Advance {
  const noted = await onHost(post, 'writer', `Step ${step.number}: ${NAMES.writer} takes notes`, { step: step.number });
  if (isHalt(noted)) return noted;
  step.next = 'nothing';
  return undefined;
}

async function debrief(progress: Progress): Advance {
  const summary = `${NAMES.writer} writes the debrief`;
  const written = await onHost(progress.post, 'writer', summary, { debriefOf: progress.plans });
  if (isHalt(written)) return written;
  progress.debriefed = true;
  return undefined;
}
