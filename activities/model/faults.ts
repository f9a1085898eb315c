// Sorts what can go wrong with a request by what it calls for.
import type { APIError } from '@anthropic-ai/sdk';
import { codeOf, InputError, messageOf } from '../base/errors.ts';
import type { Failure } from './model.ts';
import { type Route, withoutCredentials } from './route.ts';

const OVERFLOW =
  /(prompt|input) is too long|exceeds? (the )?context (limit|window)|exceed_context_size|maximum context length/i;
const SPEND_LIMIT = /spend_limit/;
const STALE_THINKING = /signature.*thinking|thinking.*(signature|modified|bound to|binding)|compaction|compact-\d/is;
const PASSING_STATUSES = [408, 409, 424, 429, 499];
/** An error event in a stream has a type and no status. The last three are Bedrock's. */
const LASTING_TYPES = [
  'invalid_request_error',
  'authentication_error',
  'permission_error',
  'not_found_error',
  'billing_error',
  'validationException',
  'accessDeniedException',
  'resourceNotFoundException',
];

const UNREACHABLE = /\b(ECONN\w+|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|UND_ERR_\w+|TimeoutError)\b/;
const NO_CREDENTIALS =
  /Credentials(Provider)?Error|TokenProviderError|(AWS|OAuth) credentials|No projectId|PROFILE|config file/;
const CURES: [sign: RegExp, cure: (route: Route) => string][] = [
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_UNTRUSTED/,
    () => "Its certificate is not trusted. Set NODE_EXTRA_CA_CERTS to a PEM file with your company's root certificate.",
  ],
  [
    /CERT_(HAS_EXPIRED|NOT_YET_VALID|ALTNAME_INVALID)/,
    ({ urlVariable }) => `Its certificate is not valid. Check ${urlVariable}, HTTPS_PROXY and this machine's clock.`,
  ],
  [
    /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG|ERR_INVALID_URL|bad port/,
    ({ urlVariable }) => `Check the scheme, host and port in ${urlVariable} and HTTPS_PROXY.`,
  ],
  [
    /Proxy response \(40[137]\)/,
    () => 'The proxy refused. Check the name and password in HTTPS_PROXY, or list the host in NO_PROXY.',
  ],
];

/** A cloud's client has its own copy of the SDK's error classes, so an error is known by its fields. */
export const fieldsOf = (error: unknown): Partial<APIError> => (error instanceof Error ? error : {});

const causesOf = (error: unknown): Error[] => (error instanceof Error ? [error, ...causesOf(error.cause)] : []);

/** "Connection error." says nothing without its cause. */
export function describeFault(error: unknown): string {
  const [outer, inner] = [messageOf(error), causesOf(error).at(-1)?.message ?? ''];
  return withoutCredentials(outer.includes(inner) ? outer : `${outer} (${inner})`);
}

/** What is wrong with this machine's way to the model, and its cure. These look like outages, and never pass. */
export function setupFault(error: unknown, route: Route): string | undefined {
  const causes = causesOf(error);
  const known = causes.find((cause) => cause instanceof InputError);
  if (known) return known.message;
  if (fieldsOf(error).headers) return undefined;
  const signs = causes.map((cause) => [cause.constructor.name, cause.name, codeOf(cause), cause.message]).join();
  const cure = CURES.find(([sign]) => sign.test(signs))?.[1](route);
  if (cure) return `The API cannot be reached: ${describeFault(error)}\n${cure}`;
  const mayPass = UNREACHABLE.test(signs) || causes.some((cause) => isPassing(fieldsOf(cause).status ?? 0));
  return NO_CREDENTIALS.test(signs) && !mayPass ? `${describeFault(error)}\n${route.cure}` : undefined;
}

const isPassing = (status: number): boolean => PASSING_STATUSES.includes(status) || (status >= 500 && status !== 501);

export function classify(error: unknown, route: Route): Pick<Failure, 'fault' | 'text' | 'waitMs'> {
  const misconfigured = setupFault(error, route);
  if (misconfigured) return { fault: 'ask', text: misconfigured };
  const text = describeFault(error);
  // With none of these, it is a lost connection, or a stream that ended early or arrived garbled.
  const { status, type, errorCode, headers } = fieldsOf(error);
  if (status === 413 || OVERFLOW.test(text)) return { fault: 'overflow', text };
  const lasting = status ? !isPassing(status) : LASTING_TYPES.includes(type ?? '');
  if (lasting && STALE_THINKING.test(text)) return { fault: 'stale-thinking', text };
  if (lasting || SPEND_LIMIT.test(errorCode ?? '')) return { fault: 'ask', text };
  return { fault: 'wait', text, waitMs: retryAfter(headers) };
}

export function isRateLimit(error: unknown): boolean {
  const { status, type } = fieldsOf(error);
  return status === 429 || ['rate_limit_error', 'throttlingException'].includes(type ?? '');
}

/** `retry-after` is seconds or a date. */
function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after') ?? '';
  return Number(headers?.get('retry-after-ms')) || Number(value) * 1000 || Date.parse(value) - Date.now() || undefined;
}
