import { runProgram } from './program';

await runProgram({ dev: false });
