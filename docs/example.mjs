// Runs one mission from a program: node example.mjs "goal" path/to/repository
import { Bishop } from 'bishop-harness';

const [goal, repo] = process.argv.slice(2);
const bishop = await Bishop.open();

const { id } = await bishop.run({ goal, repo, budgetUsd: 5, reviewPlan: true });
let status = await bishop.watch(id);

if (status.question?.reason === 'plan') {
  console.log(status.question.text);
  await bishop.answer(id, { accept: true });
  status = await bishop.watch(id);
}

console.log(`${id} is ${status.state}, on ${status.branch}`);
await bishop.close();
