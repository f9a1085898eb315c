// What an evaluation's worker runs: a mission's own activities, on the evaluation's record, and with nobody to ask.
import { ApplicationFailure, Context } from '@temporalio/activity';
import type { Caller, HostActivities, SharedActivities } from '../../workflows/activities.ts';
import type { EvaluationActivities } from '../../workflows/evaluation.ts';
import { headlineOf } from '../../workflows/status.ts';
import { hostActivities } from '../missions/host.ts';
import { inWorkspace, leased } from '../missions/leased.ts';
import { sharedActivities } from '../missions/shared.ts';
import { workAlone } from './baseline.ts';
import { crewOf } from './folder.ts';
import { closeEvaluation, type Evaluation, openTrial, scoreTrial } from './trials.ts';

export function evaluationActivities(evaluation: Evaluation): SharedActivities & EvaluationActivities {
  const { id, plan, services } = evaluation;
  const byCrew = Object.keys(hostActivities(services)).map((name) => [
    name,
    (job: Caller) => activitiesFor(evaluation, job)[name as keyof HostActivities](job as never),
  ]);
  return {
    ...Object.fromEntries(byCrew),
    ...sharedActivities(services),
    // A block ends the trial, and its reason reaches the evaluation as the failure's type.
    ask({ block }) {
      const text = block.text || headlineOf(block);
      throw ApplicationFailure.nonRetryable(text, block.reason);
    },
    openTrial: (trial) => beating(openTrial(evaluation, trial)),
    scoreTrial: (trial) => beating(scoreTrial(evaluation, trial)),
    closeEvaluation: (ending) => beating(closeEvaluation(id, plan, services.db, ending)),
  };
}

function activitiesFor({ plan, services: shared }: Evaluation, { mission }: Caller): HostActivities {
  const crew = crewOf(plan, mission);
  if (!crew) throw ApplicationFailure.nonRetryable(`${mission} is no trial of this evaluation.`);
  const services = { ...shared, settings: { ...shared.settings, roles: crew.roles } };
  const activities = hostActivities(services);
  return crew.alone ? { ...activities, junior: leased(services, inWorkspace<'junior'>(workAlone)) } : activities;
}

function beating<Result>(work: Promise<Result>): Promise<Result> {
  const context = Context.current();
  const heartbeat = setInterval(() => context.heartbeat(), 500);
  return work.finally(() => clearInterval(heartbeat));
}
