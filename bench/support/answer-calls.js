// The other end of `startChild`. A call that throws ends the process, which fails its caller.
import { pathToFileURL } from 'node:url';

const loading = import(pathToFileURL(process.argv[2]));

process.on('message', async ({ id, name, args }) => {
  process.send({ id, result: await (await loading)[name](...args) });
});
process.on('disconnect', () => process.exit());
