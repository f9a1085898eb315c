import * as z from 'zod';
import { Checks } from '../../../workflows/contract.ts';
import { ROLES } from '../../../workflows/crew.ts';

const whole = z.int().positive();
const positive = z.number().positive();
const words = z.array(z.string().min(1));

const Limits = z.strictObject({
  budgetUsd: positive.describe('Dollars a mission may spend.'),
  hours: positive.describe('Hours a mission may work. Time spent blocked or queued does not count.'),
  steps: whole.describe('Steps a mission may take.'),
  turns: whole.describe('Turns in one call.'),
  repeats: whole
    .min(2)
    .describe('Times that a turn may come again, with nothing new in between, before its call is stopped.'),
  idleTurns: whole.describe('Turns running with no usable tool call that stop a call.'),
  outageHours: positive.describe('Hours to wait for the API before asking a human.'),
  commandMinutes: positive.max(24 * 60).describe("Minutes for set-up, a test run, or a coder's longest command."),
});
export type Limits = z.infer<typeof Limits>;

const DEFAULT_LIMITS: Limits = {
  budgetUsd: 25,
  hours: 72,
  steps: 40,
  turns: 200,
  repeats: 5,
  idleTurns: 3,
  outageHours: 6,
  commandMinutes: 30,
};

export const Effort = z.enum(['low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

const Roles = z.partialRecord(z.enum(ROLES), z.strictObject({ model: z.string().min(1), effort: Effort }).partial());
export type Roles = z.infer<typeof Roles>;

const rate = z.number().nonnegative();
const Price = z.strictObject({ input: rate, output: rate, cacheRead: rate });
export type Price = z.infer<typeof Price>;

const McpServer = z
  .strictObject({
    /** Other clients' settings have it. `command` or `url` already says which it is. */
    type: z.enum(['stdio', 'http']).optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).optional(),
    env: z.record(z.string(), z.string()).optional(),
    url: z.url({ protocol: /^https?$/ }).optional(),
    headers: z.record(z.string(), z.string()).optional(),
    roles: z.array(z.enum(ROLES).exclude(['writer'])).default(['junior', 'senior']),
    /** The tools that change nothing. The orchestrator and the reviewer get no others. */
    readOnly: words.default([]),
  })
  .refine(({ command, url }) => !command !== !url, 'give either a command or a url')
  .refine(
    ({ roles, readOnly }) => readOnly.length || !(roles.includes('orchestrator') || roles.includes('reviewer')),
    'the orchestrator and the reviewer get only the tools that are named in readOnly, and it names none',
  );
export type McpServer = z.infer<typeof McpServer>;

/** A repository's bishop.json. Nothing in it can widen the sandbox or run outside it. */
export const RepositorySettings = z
  .strictObject({
    $schema: z.string(),
    setup: z.string().describe('Installs dependencies, once, in the sandbox. An empty string means none.'),
    test: z.string().describe('Runs the tests after every round, in the sandbox. An empty string means none.'),
    checks: Checks.describe('Commands that run beside the tests, by name. An empty string turns one off.'),
    roles: Roles.describe('The model and effort of each role.'),
    limits: Limits.partial().describe("Lower limits. A value above the user's own has no effect."),
  })
  .partial()
  .meta({ title: 'bishop.json' });

const Sandbox = z.strictObject({
  enabled: z.boolean(),
  /** Whether coders may add packages with the `install` tool. */
  install: z.boolean(),
  registries: z.boolean(),
  hosts: words,
  read: words,
  write: words,
  env: words,
  unixSockets: z.boolean(),
  localBinding: z.boolean(),
  /** The defaults of these two depend on the machine. */
  memoryGb: positive.optional(),
  processes: whole.optional(),
  diskGb: positive,
});
type Sandbox = z.infer<typeof Sandbox>;

const DEFAULT_SANDBOX: Sandbox = {
  enabled: true,
  install: true,
  registries: false,
  hosts: [],
  read: [],
  write: [],
  env: [],
  unixSockets: false,
  localBinding: false,
  diskGb: 50,
};

const Copied = words.refine(
  (paths) => paths.every((path) => !path.split('/').includes('..')),
  'each path lies inside the repository',
);

/** What config.json may say of one repository. */
const RepositoryEntry = z
  .strictObject({
    roles: Roles,
    limits: Limits.partial(),
    prices: z.record(z.string(), Price),
    stepsAtOnce: whole,
    sandbox: Sandbox.partial(),
    mcpServers: z.record(z.string().min(1), McpServer),
    copy: Copied,
  })
  .partial();

/** The user's config.json. */
export const Settings = z.strictObject({
  roles: Roles.default({}),
  limits: Limits.partial()
    .default({})
    .transform((limits): Limits => ({ ...DEFAULT_LIMITS, ...limits })),
  /** Dollars per million tokens, by model. */
  prices: z.record(z.string(), Price).default({}),
  /** For all missions together. Its default depends on the mission's budget. */
  dailyBudgetUsd: positive.optional(),
  concurrency: whole.default(8),
  stepsAtOnce: whole.default(4),
  /** Where others can reach the embedded server: take what they send as the owner's. */
  trustLocalUsers: z.boolean().default(false),
  takeoverMinutes: positive.default(10),
  sandbox: Sandbox.partial()
    .default({})
    .transform((sandbox): Sandbox => ({ ...DEFAULT_SANDBOX, ...sandbox })),
  /** Ignored files of the checkout that the workspace gets too. */
  copy: Copied.default([]),
  repositories: z
    .record(z.string(), RepositoryEntry)
    .default({})
    .refine(
      (entries) => Object.keys(entries).every((key) => /^([~/]|[^/]*(:|\w\.\w))/.test(key)),
      'each key is a whole path, such as ~/work/shop, or a remote with its host, such as example.com/acme/shop',
    ),
  mcpServers: z.record(z.string().min(1), McpServer).default({}),
  notify: z
    .strictObject({ webhook: z.url({ protocol: /^https?$/ }), command: z.string().min(1) })
    .partial()
    .default({}),
  /** Where a worker serves Prometheus metrics. */
  metrics: z
    .string()
    .regex(/^(\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\]):\d+$/i, 'expected an IP address and a port, such as 127.0.0.1:9464')
    .optional(),
  /** The Web UI of a cluster that Bishop does not run itself. */
  ui: z.url().optional(),
});
export type Settings = z.infer<typeof Settings>;
