// Finds out, without paying, whether the route leads to the models. Only what is sure to fail is refused.
import { InputError } from '../base/errors.ts';
import { settingsPath } from '../base/settings/load.ts';
import { type Endpoint, idOn, openEndpoint } from './endpoint.ts';
import { describeFault, fieldsOf, setupFault } from './faults.ts';
import { modelKey, NO_SUBSCRIPTION, variable } from './route.ts';

const QUICKLY = { timeout: 5000 };
/** A 403 may be about the key, or only about a path that a gateway or a role does not allow. */
const ABOUT_THE_KEY = /security token|signature|api.key|expired/i;

/** Throws an InputError for what waiting cannot cure, and any other error if the API could not say. */
export async function checkAccess(models: string[]): Promise<void> {
  const endpoint = await openEndpoint();
  const checks = endpoint.route.supports.includes('models')
    ? models.map((model) => lookUp(endpoint, model))
    : models.slice(0, 1).map((model) => tryCredentials(endpoint, model));
  const errors = (await Promise.allSettled(checks)).flatMap((check) =>
    check.status === 'rejected' ? check.reason : [],
  );
  const lasting = errors.map((error) => setupFault(error, endpoint.route)).find(Boolean);
  if (lasting) throw new InputError(lasting);
  if (errors.length) throw new Error(describeFault(errors[0]));
}

const isOutage = (error: unknown): boolean => {
  const { status } = fieldsOf(error);
  return !status || (status >= 500 && status !== 501);
};

async function lookUp(endpoint: Endpoint, model: string): Promise<void> {
  const unusable = (why: string): InputError =>
    new InputError(`${why} Choose another with --model, or under "roles" in ${settingsPath()}.`);
  const found = await endpoint.api.models.retrieve(model, {}, QUICKLY).catch(async (error: unknown) => {
    const { status } = fieldsOf(error);
    if (isOutage(error)) throw error;
    if (status === 401 || status === 403) await tryCredentials(endpoint, model);
    if (status === 404 && (await canLookUp(endpoint))) throw unusable(`The API has no model ${model} for this key.`);
  });
  if (found?.lifecycle === 'retired') throw unusable(`The model ${model} has been retired.`);
}

/** A gateway may answer 404 for every model, even those that it lists. */
async function canLookUp({ api }: Endpoint): Promise<boolean> {
  try {
    const [listed] = (await api.models.list({ limit: 1 }, QUICKLY)).data;
    return !!listed && !!(await api.models.retrieve(listed.id, {}, QUICKLY));
  } catch {
    return false;
  }
}

/** Counting tokens is free, and takes the same credentials as a reply. */
async function tryCredentials({ api, route }: Endpoint, model: string): Promise<void> {
  const question = { model: idOn(route, model), messages: [{ role: 'user' as const, content: 'Hello.' }] };
  await api.messages.countTokens(question, QUICKLY).catch((error: unknown) => {
    const { status } = fieldsOf(error);
    if (isOutage(error)) throw error;
    const text = describeFault(error);
    const isDirect = route.name === 'anthropic' && !variable(route.urlVariable);
    if (status !== 401 && !(status === 403 && (isDirect || ABOUT_THE_KEY.test(text)))) return;
    const cure = route.name === 'anthropic' && modelKey()?.startsWith('sk-ant-oat') ? NO_SUBSCRIPTION : route.cure;
    throw new InputError(`The API refused the key: ${text}\n${cure}`);
  });
}
