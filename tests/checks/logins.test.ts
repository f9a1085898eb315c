import { expect, test } from 'vitest';
import { tidied } from '../../activities/toolchains/registries/logins.ts';
import { narrowed } from '../../activities/toolchains/registries/narrowing.ts';
import { configuredHosts } from '../../activities/toolchains/registries/registries.ts';
import { secretsIn, withoutSecrets } from '../../activities/toolchains/registries/tokens.ts';

const server = (id, password) =>
  `<server>\n<id>${id}</id><username>me</username><password>${password}</password></server>`;
const source = (name, password) =>
  `<${name}><add key="Username" value="me"/>\n<add key="ClearTextPassword" value="${password}"/></${name}>`;

test.each([
  [
    '.m2/settings.xml',
    `<settings xmlns="http://schema.example/1"><servers>${server('work', 'WANTED')}${server('ossrh', 'OTHER')}</servers>
    <mirrors><mirror><id>work</id><url>https://repo.example</url></mirror></mirrors></settings>`,
    '',
  ],
  [
    '.nuget/NuGet/NuGet.Config',
    `<configuration><packageSources><add key="work" value="https://repo.example/index.json"/></packageSources>
    <packageSourceCredentials>${source('work', 'WANTED')}${source('old', 'OTHER')}</packageSourceCredentials></configuration>`,
    '',
  ],
  [
    '.gradle/gradle.properties',
    'workUrl=https://repo.example\nworkPassword=WANTED\nportalKey = OTHER\n',
    'name = "work"',
  ],
  [
    '.bundle/config',
    '---\nBUNDLE_MIRROR__ALL: "https://repo.example"\nBUNDLE_GEMS__MY___SHOP__EXAMPLE: "me:WANTED"\nBUNDLE_B__EXAMPLE: "OTHER"\n',
    'source "https://gems.my-shop.example"',
  ],
])('set-up gets only the logins in %s that the project uses, and roles get none', (name, text, needs) => {
  const config = { files: [{ name, text: tidied(name, text) }], env: {} };
  const lent = JSON.stringify(narrowed(config, { needs, hosts: [] }).config);
  expect([lent.includes('WANTED'), lent.includes('OTHER')]).toEqual([true, false]);
  expect(JSON.stringify(withoutSecrets(config))).not.toMatch(/WANTED|OTHER/);
  expect(secretsIn(config)).toEqual(expect.arrayContaining(['WANTED', 'OTHER']));
  expect(configuredHosts(withoutSecrets(config))).toEqual(['repo.example:443']);
});
