// Rust, Go, and the build tools of C and C++.

import { shellWord } from '../../base/text/prose.ts';
import { CMAKE_BUILD } from '../../git/work-tree.ts';
import { firstMakeTarget, TASK_RUNNERS, tasksAsChecks } from '../detection/tasks.ts';
import { firstText, type Project } from '../project.ts';
import type { Ecosystem } from './ecosystem.ts';

const isCargoWorkspace = (project: Project): boolean => /^\[workspace\]/m.test(project.text('Cargo.toml'));
const crates = (project: Project): string =>
  isCargoWorkspace(project) && !project.text('Cargo.toml').includes('default-members') ? ' --workspace' : '';

/** `./...` stops at the edge of a module. */
function goPackages(project: Project): string {
  const modules = project.text('go.work').match(/(?<=^\s*(use\s+)?)\.(\/\S+)?(?=\s|$)/gm) ?? ['.'];
  return modules.map((folder) => shellWord(`${folder}/...`)).join(' ');
}

function cmakeConfigure(project: Project): string {
  const switches = project
    .text('CMakeLists.txt')
    .match(/(?<=option\s*\(\s*)(\w*(BUILD|ENABLE)_|[a-z\d]+_)TEST(S|ING)?\b/gi);
  return [`cmake -S . -B ${CMAKE_BUILD}`, ...new Set(switches?.map((name) => `-D${name}=ON`))].join(' ');
}

const usesCtest = (project: Project): boolean =>
  project.files.some(
    (path) =>
      /^([^/]+\/)?CMakeLists\.txt$/.test(path) && /enable_testing|include\s*\(\s*CTest/i.test(project.text(path)),
  );

function taskRunner(name: 'make' | 'just'): Ecosystem {
  const runner = TASK_RUNNERS[name];
  return {
    name,
    language: name,
    fallback: true,
    marks: runner.files,
    test(project: Project): string | undefined {
      const task = ['test', 'check', 'tests'].find((task) => runner.tasks(project).has(task));
      return task && `${name} ${task}`;
    },
    checks: (project) => tasksAsChecks(runner, project, name),
  };
}

const COMPILES = /\b(CC|CXX|C(XX)?FLAGS|gcc|cc|clang)\b|[cg]\+\+|^-?include /m;

/** Away from C, `make` alone as often prints a page of help. */
function makeOfC(project: Project): string | undefined {
  const builds = firstMakeTarget(project) !== 'run' && COMPILES.test(firstText(project, TASK_RUNNERS.make.files));
  return builds && project.files.some((path) => /\.(c|cc|cpp|cxx)$/.test(path)) ? 'make' : undefined;
}

export const NATIVE: Ecosystem[] = [
  {
    name: 'cargo',
    language: 'rust',
    marks: ['Cargo.toml'],
    hasMembers: isCargoWorkspace,
    setup: () => 'cargo fetch',
    test: (project) => `cargo test${crates(project)} --no-fail-fast`,
    checks: (project, practice) => ({
      clippy:
        practice.includes('clippy') &&
        `cargo clippy${crates(project)}${/clippy.*-D ?warnings/.test(practice) ? ' -- -D warnings' : ''}`,
      rustfmt: /cargo fmt|id: (cargo-)?fmt/.test(practice) && 'cargo fmt --all --check',
    }),
    registry: {
      command: /\bcargo\b/,
      files: ['.cargo/config.toml', '.cargo/config', '.cargo/credentials.toml', '.cargo/credentials'],
      variables: /^CARGO_(REGISTR|NET_|HTTP_CAINFO)/,
      probe: `cargo init -q --vcs none --name probe && echo 'itoa = "1"' >> Cargo.toml && CARGO_NET_RETRY=0 cargo fetch -q`,
    },
  },
  {
    name: 'go',
    language: 'go',
    marks: ['go.mod', 'go.work'],
    hasMembers: (project) => project.has('go.work'),
    setup: () => 'go mod download',
    test: (project) => `go test ${goPackages(project)}`,
    checks: (project, practice) => ({
      vet: /go[ -]vet/.test(practice) && `go vet ${goPackages(project)}`,
      // Older versions exit with 0 whatever they find.
      gofmt: /go[ -]?fmt/.test(practice) && `! gofmt -d . | grep ''`,
    }),
    registry: {
      command: /\bgo\b/,
      files: ['.config/go/env', 'Library/Application Support/go/env', '.netrc'],
      variables: /^GO(PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|FLAGS)$/,
      probe: 'go env GOPROXY; go mod download golang.org/x/text@v0.14.0',
    },
  },
];

export const BUILD_TOOLS: Ecosystem[] = [
  {
    name: 'cmake',
    language: 'cmake',
    fallback: true,
    marks: ['CMakeLists.txt'],
    hasMembers: (project) => /add_subdirectory/i.test(project.text('CMakeLists.txt')),
    setup: cmakeConfigure,
    test: (project) =>
      usesCtest(project)
        ? `cmake --build ${CMAKE_BUILD} && ctest --test-dir ${CMAKE_BUILD} --output-on-failure --no-tests=error`
        : undefined,
    compile: (project) =>
      usesCtest(project) ? undefined : `cmake -S . -B ${CMAKE_BUILD} && cmake --build ${CMAKE_BUILD}`,
  },
  { ...taskRunner('make'), compile: makeOfC },
  taskRunner('just'),
];
