import { BaseSequencer } from 'vitest/node';

/** These take far longer than their size suggests, which is all that Vitest knows on a first run. */
const SLOW = /\/(team|registries|evaluation|chaos|upgrade|demo|package|kills|machine)\.test\.ts$/;

/** Starts the slow files of each project first, so that no core is left idle at the end. */
export class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(SLOW.test(moduleId));
    const sorted = await super.sort(files);
    return sorted.sort((a, b) => a.project.name.localeCompare(b.project.name) || isSlow(b) - isSlow(a));
  }
}
