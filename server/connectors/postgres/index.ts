import type { Broker } from '../broker';
import { openReader } from './reader';

export const broker: Broker = { openReader };
