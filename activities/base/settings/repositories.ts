// The entries of config.json that hold for one repository, or for all those under a folder or an owner.
import { existsSync, realpathSync } from 'node:fs';
import { isWithin } from '../paths.ts';
import { expandHome } from './home.ts';
import type { Settings } from './schema.ts';

/** A path as it really is, or a remote as its host and path. */
function placeOf(key: string): string {
  if (/^([~/]|file:)/.test(key)) {
    const path = expandHome(key.replace(/^file:\/\//, ''));
    return existsSync(path) ? realpathSync(path) : path;
  }
  return key
    .replace(/^(\w+:\/\/(?:[^@/]*@)?[^/:]+):\d+/, '$1')
    .replace(/^(\w+:\/\/)?([^@/]*@)?/, '')
    .replace(/:\/?/, '/')
    .replace(/(\.git)?\/*$/, '')
    .toLowerCase();
}

const depthOf = (place: string): number => place.split('/').filter(Boolean).length;

/** `repo` is where a mission's repository is, and `repository` the name that it is known by. The narrowest entry wins. */
export function settingsFor(settings: Settings, { repo, repository }: { repo: string; repository: string }): Settings {
  const names = [repo, repository].map(placeOf);
  return Object.entries(settings.repositories)
    .flatMap(([key, entry]) => {
      const place = placeOf(key);
      const name = names.find((name) => isWithin(place, name));
      return name ? { entry, levelsAbove: depthOf(name) - depthOf(place) } : [];
    })
    .sort((a, b) => b.levelsAbove - a.levelsAbove)
    .reduce((sum, { entry }) => merged(sum, entry) as Settings, settings);
}

/** Lists are added to, and objects are merged. A server is replaced whole, since its fields go together. */
function merged(general: unknown, own: unknown, name: string = ''): unknown {
  if (Array.isArray(general) && Array.isArray(own)) return [...new Set([...general, ...own])];
  if (!isObject(general) || !isObject(own)) return own;
  const inner = Object.entries(own).map(([key, value]) => [key, merged(general[key], value, key)]);
  return { ...general, ...(name === 'mcpServers' ? own : Object.fromEntries(inner)) };
}

const isObject = (value: unknown): value is Record<string, unknown> => !!value && typeof value === 'object';
