import type { Broker } from '../broker';
import { createConnector } from './connector';
import { openReader } from './reader';

export const broker: Broker = { openReader, createConnector };
