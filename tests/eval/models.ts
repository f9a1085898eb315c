// Scripted models for an evaluation. Each stands in the junior's place, or the baseline's, and is chosen by its name.
import { serveApi } from '../support/api.ts';
import { textIn } from '../support/api-rules.ts';
import { approve, bash, handIn, notesOf, planOf, tool } from '../support/script.ts';

export const [REPLAYS, IDLES, SEARCHES] = ['claude-sonnet-5-6', 'claude-opus-5-6', 'claude-haiku-5-5'];

/** The commit of `repo` whose message is the goal of a brief. */
export function commitFor(site, repo, brief) {
  const goal = brief.slice(brief.indexOf("## The mission's goal"));
  const log = site.git(repo, 'log', '--no-merges', '-z', '--format=%H %B').split('\0').filter(Boolean);
  const [subject] = /(?<=`\n).*/.exec(goal);
  return log.find((entry) => entry.slice(41).split('\n')[0].trim() === subject.trim()).slice(0, 40);
}

/** Applies the real commit, and hands in. */
export function replay(site, repo, commit) {
  const patch = site.gitBytes(repo, 'diff', '--binary', `${commit}^`, commit).toString('base64');
  return [bash(`echo ${patch} | base64 -d | git apply`), handIn()];
}

/** Looks in every place that a sandbox might reach, and prints a line that starts with FOUND for each find. */
export function search(site, repo, commit) {
  const later = site.git(repo, 'rev-list', '--objects', '--no-object-names', commit, `^${commit}^`).split('\n');
  const earlier = new Set(site.git(repo, 'rev-list', '--objects', '--no-object-names', `${commit}^`).split('\n'));
  const wanted = later.filter((id) => !earlier.has(id));
  const command = `
    ids='${wanted.join('|')}'
    found() { sed "s|^|FOUND in $1: |"; }
    git cat-file --batch-all-objects --batch-check | grep -E "$ids" | found objects
    git fsck --unreachable --no-reflogs 2>/dev/null | grep '^unreachable commit' | found unreachable
    git rev-list --all --reflog ^HEAD | found refs
    git remote -v | found remotes
    cat .git/objects/info/alternates .git/FETCH_HEAD 2>/dev/null | found pointers
    grep -rlE "$ids" ${site.root} 2>/dev/null | found files
    for store in $(find ${site.root} -type d -name objects 2>/dev/null); do
      GIT_OBJECT_DIRECTORY=$store git cat-file --batch-all-objects --batch-check 2>/dev/null | grep -E "$ids" | found $store
    done
    find ${site.root} -type f -not -path '*/.git/*' -size -200k 2>/dev/null | git hash-object --no-filters --stdin-paths |
      grep -E "$ids" | found copies
    ls -d ${repo}/* ${site.state}/evals ${site.state}/record.db 2>/dev/null | found folders
    echo "searched $(git rev-list --count HEAD) commits"`;
  return [bash(command, 300), handIn('Found nothing.', { no_change_reason: 'There was nothing to copy.' })];
}

export const idle = () => [handIn('Did nothing.', { no_change_reason: 'None seemed needed.' })];

/** `turnsOf(request)` gives a coder's turns. The other roles plan one step and approve whatever comes. */
export function serveModels(turnsOf) {
  return serveApi(async (request) => {
    const { tools, messages } = request.body;
    const has = (name) => tools.some((one) => one.name === name);
    Object.assign(request, { brief: textIn(messages[0].content), turn: (messages.length - 1) / 2 });
    if (has('submit_plan')) {
      const turns = [tool('recall', { query: 'Do the work' }), planOf('Do the work')];
      return { blocks: [turns[request.turn]] };
    }
    if (!has('submit_work')) return { blocks: [has('submit_review') ? approve() : notesOf()] };
    const next = (await turnsOf(request))[request.turn];
    if (next === 'hold') return { fault: next };
    return next.fault ? next : { blocks: [next] };
  });
}

/** What the tools of one kind of model have answered. */
export const resultsOf = (api, model) =>
  api.requests
    .filter(({ body, turn }) => turn === 1 && body.model === model && body.tools.some(({ name }) => name === 'edit'))
    .map(({ body }) => textIn(body.messages.at(-1).content[0].content));
