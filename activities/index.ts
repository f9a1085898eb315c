import type { HostActivities, SharedActivities } from '../workflows/activities.ts';
import { coder } from './crew/coder.ts';
import { orchestrator } from './crew/orchestrator.ts';
import { reviewer } from './crew/reviewer.ts';
import { writer } from './crew/writer.ts';
import { arrival } from './missions/arrival.ts';
import { commit } from './missions/commit.ts';
import { conclude } from './missions/ending.ts';
import { inWorkspace, leased } from './missions/leased.ts';
import { channelsOf, notify } from './missions/notify.ts';
import { prepare } from './missions/prepare.ts';
import { questions } from './missions/questions.ts';
import { release } from './missions/release.ts';
import { test } from './missions/test.ts';
import type { Services } from './services.ts';

export const hostActivities = (services: Services): HostActivities => ({
  prepare: leased<'prepare'>(services, prepare),
  orchestrator: leased(services, inWorkspace<'orchestrator'>(orchestrator)),
  junior: leased(services, inWorkspace<'junior'>(coder('junior'))),
  senior: leased(services, inWorkspace<'senior'>(coder('senior'))),
  test: leased(services, inWorkspace<'test'>(test)),
  reviewer: leased(services, inWorkspace<'reviewer'>(reviewer)),
  commit: leased(services, inWorkspace<'commit'>(commit)),
  writer: leased(services, inWorkspace<'writer'>(writer)),
  release: leased<'release'>(services, release, { tidying: true }),
});

export const sharedActivities = (services: Services): SharedActivities => ({
  ...arrival(services),
  ...questions(services),
  async finish(conclusion) {
    await conclude(services.db, conclusion);
    return { channels: channelsOf(services.settings) };
  },
  notify: (notice) => notify(services, notice),
});
