import { join } from 'node:path';
import { expect, test } from 'vitest';
import { push } from '../../activities/git/push.ts';
import { workspaceOf } from './workspace.ts';

const hookOf = (folder) => `#!/bin/sh\ntouch ../ran-from-${folder}\n`;

test.each(['', 'file://'])(
  'a push to %sPATH runs no hook from the work tree and changes no checkout, whatever the settings there',
  async (scheme) => {
    const user = workspaceOf({ 'team/post-receive': hookOf('work-tree') });
    user.put({ '.git/hooks/post-receive': hookOf('git') });
    user.sh(
      `git config core.hooksPath '${join(user.repo, 'team')}'; git config receive.denyCurrentBranch updateInstead`,
    );
    const workspace = workspaceOf({ 'work.txt': '' });
    workspace.sh('git config push.pushOption ci.skip');
    const options = { replaceable: [], signal: new AbortController().signal };
    const pushHead = () => push(workspace, scheme + user.repo, 'bishop/a', workspace.sh('git rev-parse HEAD'), options);

    await pushHead();
    expect(user.sh('ls')).toBe('ran-from-git\nteam');

    user.sh('git switch -q bishop/a');
    workspace.sh('touch more.txt; git add -A; git commit -qm More');
    await expect(pushHead()).rejects.toThrow('is checked out');
    expect(user.sh('ls')).toBe('ran-from-git\nwork.txt');
  },
);
