// The activities that run on a mission's own host.
import type { HostActivities } from '../workflows/activities.ts';
import { connectModel } from './conversation/model.ts';
import { coder } from './crew/coder.ts';
import { orchestrator } from './crew/orchestrator.ts';
import { reviewer } from './crew/reviewer.ts';
import { writer } from './crew/writer.ts';
import { commit } from './missions/commit.ts';
import { inWorkspace, leased } from './missions/leased.ts';
import { prepare } from './missions/prepare.ts';
import { release } from './missions/release.ts';
import { test } from './missions/test.ts';
import type { HostServices, Services } from './services.ts';

export function hostActivities(shared: Services): HostActivities {
  const services: HostServices = { ...shared, api: connectModel() };
  return {
    prepare: leased<'prepare'>(services, prepare),
    orchestrator: leased(services, inWorkspace<'orchestrator'>(orchestrator)),
    junior: leased(services, inWorkspace<'junior'>(coder('junior'))),
    senior: leased(services, inWorkspace<'senior'>(coder('senior'))),
    test: leased(services, inWorkspace<'test'>(test)),
    reviewer: leased(services, inWorkspace<'reviewer'>(reviewer)),
    commit: leased(services, inWorkspace<'commit'>(commit)),
    writer: leased(services, inWorkspace<'writer'>(writer)),
    release: leased<'release'>(services, release, { tidying: true }),
  };
}
