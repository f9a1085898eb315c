// Hosts as a policy names them: `name`, `*.name` or either with `:port`.

import { isIP } from 'node:net';
import { InputError } from '../base/errors.ts';
import { oneLine } from '../base/text/prose.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
/** Where the runtime listens inside a sandbox. */
const RUNTIME_PORTS = [1080, 3128];

const hasPort = (host: string): boolean => !isIP(host) && /:\d+$/.test(host);
const nameOf = (host: string): string =>
  (hasPort(host) ? host.replace(/:\d+$/, '') : host).replace(/^\[|\]$/g, '').toLowerCase();

const isThisMachine = (host: string): boolean =>
  /^(127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:.*|(.*\.)?localhost\.?)$/.test(nameOf(host));

export function checkHosts(hosts: string[]): void {
  const odd = hosts.find((host) => /[\s/,@]/.test(host));
  if (odd)
    throw new InputError(
      `config.json: sandbox.hosts has "${oneLine(odd)}". Give each host alone, as in "example.com" or "example.com:8443".`,
    );
  // Temporal listens on several ports of the loopback with no password, so that is only ever opened port by port.
  const wide = hosts.find((host) => !hasPort(host) && (host === '*' || isThisMachine(host)));
  if (wide)
    throw new InputError(
      `config.json: sandbox.hosts has "${wide}", which would let models reach Temporal. Add a port, as in "${wide}:443".`,
    );
}

/** The allowed hosts of the machine's loopback that can be given the same port on the sandbox's own, by port. */
export function relayed(hosts: string[]): Map<number, string> {
  const ports = hosts.map((host) => [Number(/^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(host)?.[1]), host] as const);
  return new Map(
    ports.filter(([port]) => process.platform === 'linux' && port >= 1024 && !RUNTIME_PORTS.includes(port)),
  );
}

/** What commands should reach without the proxy: the sandbox's own loopback, unless the machine's needs that name. */
export function unproxied(hosts: string[]): string {
  const proxied = hosts.filter((host) => !relayed([host]).size).map(nameOf);
  return LOOPBACK.filter((name) => !proxied.includes(name)).join(',');
}

/** The line of config.json that would allow these hosts. It never suggests this machine, where Temporal is. */
export function lineAllowing(hosts: Iterable<string>): string | undefined {
  const others = [...hosts].filter((host) => !isThisMachine(host)).slice(0, 20);
  return others.length ? `"sandbox": { "hosts": ${JSON.stringify(others)} }` : undefined;
}
