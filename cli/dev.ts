import { runProgram } from './program';

await runProgram({ dev: true });
