// A program that has the built library open, and runs each mission that it is sent.
import { Bishop } from '#dist/index.js';

const bishop = await Bishop.open();
process.on('message', async (input) => {
  const { id } = await bishop.run(input);
  process.send(await bishop.watch(id));
});
process.on('disconnect', () => bishop.close());
