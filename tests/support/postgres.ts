import { randomBytes } from 'node:crypto';
import { inject } from 'vitest';
import { administer } from './postgres-server.ts';

/** The URL of a new, empty database. */
export async function newDatabase() {
  const name = `record_${randomBytes(8).toString('hex')}`;
  await administer(inject('postgres'), `create database ${name}`);
  return `${inject('postgres')}/${name}`;
}
