// PHP and Ruby.

import { TASK_RUNNERS, tasksAsChecks } from '../detection/tasks.ts';
import type { Project } from '../project.ts';
import type { Ecosystem } from './ecosystem.ts';

function gemsOf(project: Project): string {
  const gemspecs = project.files.filter((path) => /^[^/]+\.gemspec$/.test(path));
  return ['Gemfile', 'Gemfile.lock', ...gemspecs].map(project.text).join('\n');
}

function rubyTest(project: Project): string | undefined {
  const has = (pattern: RegExp): boolean => project.files.some((path) => pattern.test(path));
  if (has(/^spec\/.*_spec\.rb$/) && gemsOf(project).includes('rspec')) return 'bundle exec rspec';
  if (!has(/^(test|spec)\/.*\.rb$/)) return undefined;
  if (project.has('bin/rails')) return 'bundle exec rails test';
  if (/TestTask|task[ (]+:test\b/.test(project.text('Rakefile')) && /\brake\b/.test(gemsOf(project)))
    return 'bundle exec rake test';
  return `bundle exec ruby -Ilib -Itest -e 'Dir["./{test,spec}/**/{test_*,*_test,*_spec}.rb"].each { |file| require file }'`;
}

export const SCRIPTING: Ecosystem[] = [
  {
    name: 'composer',
    language: 'php',
    marks: ['composer.json'],
    setup: () => 'composer install --no-interaction',
    test(project: Project): string | undefined {
      if (TASK_RUNNERS.composer.tasks(project).has('test')) return 'composer test';
      return ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'].some(project.has)
        ? 'vendor/bin/phpunit'
        : undefined;
    },
    checks: (project) => tasksAsChecks(TASK_RUNNERS.composer, project, 'composer run'),
    registry: {
      command: /\bcomposer\b/,
      files: ['.composer', '.config/composer'].flatMap((folder) => [`${folder}/config.json`, `${folder}/auth.json`]),
      variables: /^COMPOSER_AUTH$/,
      probe: 'composer require --quiet --no-interaction --no-scripts --no-plugins --no-cache psr/log',
    },
  },
  {
    name: 'bundler',
    language: 'ruby',
    marks: ['Gemfile'],
    // Without a lock file Bundler asks its source even when the machine has every gem.
    setup: () => '(bundle check || bundle install)',
    test: rubyTest,
    checks: (project) => ({
      rubocop: project.has('.rubocop.yml') && gemsOf(project).includes('rubocop') && 'bundle exec rubocop',
    }),
    registry: {
      command: /\bbundle\b/,
      files: ['.bundle/config'],
      variables: /^BUNDLE_MIRROR__/,
      probe: `gem sources --list | sed -n "s/^http.*/source '&'; gem 'rake'/p" | head -1 | tee Gemfile; bundle lock >/dev/null`,
    },
  },
];
