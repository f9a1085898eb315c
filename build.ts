// Builds dist/: one bundle for each process, the prebuilt workflow bundle, and the JSON Schema of bishop.json.
import { chmod, copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { z } from 'zod';
import { RepositorySettings } from './activities/base/settings/schema.ts';

const forNode: BuildOptions = { bundle: true, platform: 'node', target: 'node26', mainFields: ['module', 'main'] };

const asModules: BuildOptions = {
  ...forNode,
  format: 'esm',
  outdir: 'dist',
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  // Bundled CommonJS libraries still expect these.
  define: { __filename: 'import.meta.filename', __dirname: 'import.meta.dirname' },
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
};

const cloudClients = ['bedrock', 'vertex', 'foundry'].map((cloud) => `@anthropic-ai/${cloud}-sdk`);
/** Small libraries are bundled, since loading them file by file is most of a short command's time. These are not. */
const external = [
  '@anthropic-ai/sandbox-runtime',
  '@vscode/ripgrep',
  'pg',
  '@silvia-odwyer/photon-node',
  'undici',
  ...cloudClients,
];

/** A worker's packages of Temporal have to be the installed ones, since they share state with its native part. */
const temporal: Plugin = {
  name: 'temporal',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^@temporalio\// }, ({ path, importer }) =>
      /client\/temporal\.ts$|node_modules\/@temporalio\//.test(importer) ? undefined : { path, external: true },
    ),
};

/** zod's other languages and iconv's East Asian tables are never used, and every process would parse them as it starts. */
const withoutUnused: Plugin = {
  name: 'without unused',
  setup: ({ onLoad }) =>
    onLoad({ filter: /zod\/v4\/locales\/index\.js$|iconv-lite\/.*\/tables\// }, () => ({
      contents: 'export default []',
    })),
};

/** The runner loads these only when it needs them, and esbuild does not split CommonJS by itself. */
const decodersApart: Plugin = {
  name: 'decoders apart',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/(pdfs|pictures)\.ts$/ }, ({ path }) => ({
      path: path.replace('.ts', '.cjs'),
      external: true,
    })),
};

/** A worker refuses a bundle from another version of the SDK, which is why package.json pins that exactly. */
async function bundleWorkflows(): Promise<void> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: fileURLToPath(new URL('workflows/index.ts', import.meta.url)),
    // Evaluated once for all missions instead of once for each.
    preloadModules: ['zod'],
    // Only zod's English messages are used, and the others are a third of the bundle.
    webpackConfigHook: (config) => ({
      ...config,
      module: {
        ...config.module,
        rules: [...(config.module?.rules ?? []), { test: /zod\/v4\/locales\/index\.c?js$/, type: 'asset/source' }],
      },
    }),
    logger: new DefaultLogger('ERROR'),
  });
  // A worker insists on an inline source map and parses it at every start. The bundle reads well enough with an empty one.
  const emptyMap = btoa(JSON.stringify({ version: 3, file: 'workflows.js', sources: [], names: [], mappings: '' }));
  await writeFile('dist/workflows.js', `${code.slice(0, code.lastIndexOf('base64,'))}base64,${emptyMap}`);
}

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const processes = build({
  ...asModules,
  external,
  plugins: [temporal, withoutUnused],
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  entryPoints: {
    bishop: 'client/main.ts',
    index: 'client/index.ts',
    worker: 'workers/index.ts',
    supervisor: 'workers/supervisor.ts',
    relay: 'workers/relay.ts',
    spawner: 'activities/base/spawner.ts',
    'background-worker': 'workers/background-worker.ts',
    gateway: 'activities/sandbox/gateway.ts',
  },
});
// The runner has all its libraries with it, because it is all of Bishop that a sandbox can see. It starts for every call
// and every check, and Node starts CommonJS sooner.
const runner = build({
  ...forNode,
  format: 'cjs',
  minify: true,
  outdir: 'dist/runner',
  outExtension: { '.js': '.cjs' },
  plugins: [decodersApart, withoutUnused],
  entryPoints: ['runner', 'pdfs', 'pictures'].map((name) => `activities/tools/${name}.ts`),
});
await Promise.all([processes, runner, bundleWorkflows()]);
await copyFile('node_modules/@silvia-odwyer/photon-node/photon_rs_bg.wasm', 'dist/runner/photon_rs_bg.wasm');
await chmod('dist/bishop.js', 0o755);
await writeFile('bishop.schema.json', `${JSON.stringify(z.toJSONSchema(RepositorySettings), null, 2)}\n`);
