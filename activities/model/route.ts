// Which way leads to the model, by the variables that Claude Code reads. No SDK is loaded to find out.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { userHome } from '../base/settings/home.ts';

/** What not every route offers. */
export type Feature = 'models' | 'fallback' | 'batches';

export interface Route {
  name: 'anthropic' | 'bedrock' | 'vertex' | 'foundry';
  /** The variable that points it at a gateway. */
  urlVariable: string;
  /** The variables that hold its credentials, or lead to them. */
  credentials: RegExp;
  /** What to do when they are missing or refused. */
  cure: string;
  supports: Feature[];
}

const ANTHROPIC: Route = {
  name: 'anthropic',
  urlVariable: 'ANTHROPIC_BASE_URL',
  credentials: /^(ANTHROPIC_\w*(KEY|TOKEN|TOKEN_FILE|SECRET|HEADERS|PROFILE)|CLAUDE_CODE_OAUTH_TOKEN)$/,
  cure: 'Check ANTHROPIC_API_KEY, or the profile or workload identity in its place.',
  supports: ['models', 'fallback', 'batches'],
};

const CLOUDS: Route[] = [
  {
    name: 'bedrock',
    urlVariable: 'ANTHROPIC_BEDROCK_BASE_URL',
    credentials: /^AWS_\w*(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|_FILE|_URI|PROFILE)$/,
    cure: 'Check AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK or your AWS credentials (`aws sso login`).',
    supports: [],
  },
  {
    name: 'vertex',
    urlVariable: 'ANTHROPIC_VERTEX_BASE_URL',
    credentials: /^GOOGLE_APPLICATION_CREDENTIALS$/,
    cure: 'Check CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID, and run `gcloud auth application-default login`.',
    supports: [],
  },
  {
    name: 'foundry',
    urlVariable: 'ANTHROPIC_FOUNDRY_BASE_URL',
    credentials: /^ANTHROPIC_FOUNDRY_API_KEY$/,
    cure: 'Check ANTHROPIC_FOUNDRY_API_KEY, and ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL.',
    supports: [],
  },
];

export const NO_SUBSCRIPTION =
  "A Claude subscription's token does not work: Bishop needs a key from the Claude Console, a cloud account or a gateway.";

export const NO_BATCHES = 'This route to the model has no batches, so turns are streamed at the full price.';

export const NO_ROUTE = `ANTHROPIC_API_KEY is not set. Export it in this shell, then try again.\n${NO_SUBSCRIPTION}`;

export const variable = (name: string): string | undefined => process.env[name]?.trim() || undefined;

export const isOn = (name: string): boolean => /^(1|true|yes|on)$/i.test(variable(name) ?? '');

export const modelKey = (): string | undefined => variable('ANTHROPIC_API_KEY') ?? variable('ANTHROPIC_AUTH_TOKEN');

/** The file of the profile that the SDK falls back on. */
function profileFile(): string | undefined {
  const folder =
    variable('ANTHROPIC_CONFIG_DIR') ?? join(variable('XDG_CONFIG_HOME') ?? join(userHome(), '.config'), 'anthropic');
  const pointer = join(folder, 'active_config');
  const named = variable('ANTHROPIC_PROFILE');
  const active = named ?? (existsSync(pointer) ? readFileSync(pointer, 'utf8').trim() : '');
  const file = join(folder, 'configs', `${active || 'default'}.json`);
  return named || existsSync(file) ? file : undefined;
}

/** Nothing, if this shell has no way to a model. */
export function chosenRoute(): Route | undefined {
  const cloud = CLOUDS.find(({ name }) => isOn(`CLAUDE_CODE_USE_${name.toUpperCase()}`));
  if (cloud) return cloud;
  return modelKey() || variable('ANTHROPIC_FEDERATION_RULE_ID') || profileFile() ? ANTHROPIC : undefined;
}

const variablesLike = (pattern: RegExp): string[] => Object.keys(process.env).filter((name) => pattern.test(name));

/** AWS's and Google's count only on their own route. Elsewhere they are the user's, for other things. */
export const credentialVariables = (): string[] =>
  [...new Set([ANTHROPIC, chosenRoute() ?? ANTHROPIC].flatMap(({ credentials }) => variablesLike(credentials)))].sort();

/** For the environment of a program that is not to see them. */
export const credentialsUnset = (): Record<string, undefined> =>
  Object.fromEntries(credentialVariables().map((name) => [name, undefined]));

const ENDPOINT = /^(ANTHROPIC_\w*(_URL|_RESOURCE|_ID|_SCOPE)|CLAUDE_CODE_SKIP_\w+_AUTH|CLOUD_ML_REGION)$/;

/** All that decides where a request goes and as whom, for telling when that has changed. It holds secrets. */
export function routeIdentity(): { credentials: unknown; endpoint: unknown } {
  const route = chosenRoute()?.name;
  const values = (names: string[]): unknown => names.filter(variable).map((name) => [name, variable(name)]);
  const region = route === 'bedrock' ? ['AWS_REGION', 'AWS_DEFAULT_REGION'] : [];
  return {
    credentials: [values(credentialVariables()), route === 'anthropic' && !modelKey() && profileFile()],
    endpoint: [route, values([...variablesLike(ENDPOINT).sort(), ...region])],
  };
}

/** A gateway's error may quote the key that it was sent, and errors go into the record. */
export function withoutCredentials(text: string): string {
  const secrets = credentialVariables().filter((name) => !/(FILE|PROFILE|CREDENTIALS)$/.test(name));
  return secrets.reduce((rest, name) => {
    const value = variable(name) ?? '';
    // A placeholder for a local server, such as `none`, is no secret and may well be a word.
    return value.length < 12 ? rest : rest.replaceAll(value, `[${name}]`);
  }, text);
}
