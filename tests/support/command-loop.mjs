// Runs the built command once for each set of arguments and surroundings that it is sent, and sends back what that printed.
import { pathToFileURL } from 'node:url';

const [node, , command] = process.argv;
let runs = 0;

process.on('disconnect', () => process.exit());
process.on('message', async ({ args, cwd, env }) => {
  const printed = { stdout: '', stderr: '' };
  for (const name of Object.keys(printed)) {
    process[name].removeAllListeners('error').write = (text) => {
      printed[name] += text;
      return true;
    };
  }
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  Object.assign(process, { argv: [node, command, ...args], exitCode: 0 });
  // Under a new URL the entry runs again, while all that it imports stays loaded.
  await import(`${pathToFileURL(command)}?${++runs}`);
  process.chdir('/');
  process.send({ ...printed, exitCode: process.exitCode });
});
