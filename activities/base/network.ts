// Requests that leave the machine, through the company's proxy if there is one.
import { InputError } from './errors.ts';

export const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', 'http_proxy', 'https_proxy', 'no_proxy'];

const LOCAL_SERVER = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\])([:/]|$)/i;

export const isHttpUrl = (text: string): boolean => /^https?:\/\//i.test(text) && URL.canParse(text);

/** A proxy's URL may hold a password, so the error does not repeat it. */
function proxyIn(name: string): string {
  const given = (process.env[name.toLowerCase()] || process.env[name])?.trim();
  if (!given) return '';
  const url = given.includes('://') ? given : `http://${given}`;
  if (!isHttpUrl(url)) throw new InputError(`${name} is not an HTTP proxy's URL, such as http://proxy.example:8080.`);
  return url;
}

let agent: Promise<unknown> | undefined;

/** Node's own `fetch` follows the proxy variables only if the whole process does, and that may be a user's program. */
export const proxiedFetch: typeof fetch = async (url, init) => {
  if (LOCAL_SERVER.test(`${url}`)) return fetch(url, init);
  const [httpProxy, httpsProxy] = [proxyIn('HTTP_PROXY'), proxyIn('HTTPS_PROXY')];
  if (httpProxy || httpsProxy)
    agent ??= import('undici').then(
      ({ EnvHttpProxyAgent }) => new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: true }),
    );
  return fetch(url, { ...init, dispatcher: await agent } as RequestInit);
};
