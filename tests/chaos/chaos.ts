// `npm run chaos -- [missions] [seed]`
import { provide } from '../support/programs.ts';
import { chaosNight } from './night.ts';

const [missions = 200, seed = 1] = process.argv.slice(2).map(Number);
await provide();
const night = await chaosNight({ missions, seed });
console.log(night);
process.exitCode = Object.values(night.faults).flat().length || night.costError > 0.01 ? 1 : 0;
