// Git servers on loopback, for missions that name a URL.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Stands in for ssh: it drops the host's name and runs the command here. */
export const LOCAL_SSH = { GIT_SSH_COMMAND: `sh -c 'eval "$2"' ssh`, GIT_SSH_VARIANT: 'simple' };

/** A bare copy of a repository, which is all that a server holds. */
export function bareCopy(site, repo) {
  site.git(repo, 'clone', '--quiet', '--bare', '.', `${repo}.git`);
  return `${repo}.git`;
}

/** Serves the site's home with `git http-backend`, to one login only, and gives its host and port. */
export async function serveGit(site, login) {
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(login)}`)
      return response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: site.home,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: request.headers['git-protocol'],
      REMOTE_USER: 'tester',
      REQUEST_METHOD: request.method,
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    request.pipe(backend.stdin).on('error', () => {});
    const reply = await buffer(backend.stdout);
    const body = reply.indexOf('\r\n\r\n') + 4;
    const header = (name) => new RegExp(`^${name}: (\\S+)`, 'm').exec(`${reply.subarray(0, body)}`)?.[1];
    response.writeHead(Number(header('Status') ?? 200), { 'content-type': header('Content-Type') ?? 'text/plain' });
    response.end(reply.subarray(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}
