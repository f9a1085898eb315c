// Whether a command only looks. One that deploys, publishes, watches, downloads or rewrites files is no check.
import type { Project } from '../project.ts';

const REACHES_OUT =
  /(^|[\s/:_-])(deploy|publish|upload|gh-pages|semantic-release|release-it)(?![a-z])|(^|[\s/:])release\b(?!\/)|^(docker|podman|kubectl|helm|terraform|aws|gcloud|az|vercel|netlify|firebase|wrangler|fly|heroku|serverless|twine|goreleaser|changeset|ssh|scp|rsync|curl|wget|sudo|tox|nox|uvx|pipx)\b|^(?!biome ci\b)\S+( -m pip| pip| mod)? (install|ci|audit|outdated|version|sync|get|update|dlx|tidy|generate)\b|--install-types|@latest\b|^go run \S+@/;
const WATCHES =
  /--watch(?!(All)?=false)|\b(nodemon|watchexec|chokidar|watch)\b|^(tsc|rollup|webpack|babel|sass)\b.* -\w?w\b|^\S+ (dev|serve|start)\b/;
const REWRITES =
  /(?<!no)[\s:_-]-?(fix|write|apply|autofix|auto-?correct|in-place)(?![a-z]|-dry-run|=false)|^(prettier|gofmt|gofumpt|goimports|shfmt)\b.* -\w?w\b|^(sed|perl|yapf|autopep8)\b.* -\w?i|clang-format\b.* -i\b|^rubocop\b.* -[aAx]\b|^git (add|commit|push|tag|checkout|reset|clean|stash)\b|\b(lint-staged|pretty-quick|pre-commit|lefthook|phpcbf)\b|^go fmt\b/;
/** These rewrite files unless told not to. */
const FORMATTERS = /\b(black|isort|pint|rector|rustfmt|oxfmt)\b|(^|[\s/])(format|fmt)(\.\w+)?( |$)/;
const ONLY_LOOKS = /\s--(check|diff|dry-run|test|verify-no-changes|list-different)|^biome format\b/;
/** What gives away a script in a language that is not followed. */
const SCRIPT_HARM =
  /\b(npm|pnpm|yarn|cargo)\W+publish\b|\bgit\W+(push|commit)\b|\bgh-pages\b|\bdeploy\b|--(fix|write)\b|\bfix: true/;

/** `commands` are the plain commands that a task comes down to. */
export const isHarmless = (commands: string[], project: Project): boolean =>
  commands.every((command) => {
    const script = /^(?:(?:node|tsx|ts-node|bun|python3?|ruby) (?:-\S+ )*)?(?:\.\/)?(\S+)/.exec(command)?.[1] ?? '';
    return (
      ![REACHES_OUT, WATCHES, REWRITES].some((harm) => harm.test(command.replace(/^\S*\/bin\//, ''))) &&
      (!FORMATTERS.test(command) || ONLY_LOOKS.test(command)) &&
      !(project.has(script) && SCRIPT_HARM.test(project.text(script)))
    );
  });
