import type { Broker } from '../broker';
import { createConnector } from './connector';
import { openReader } from './reader';
import { connect } from './shared';

export const broker: Broker = { openReader, connect, createConnector };
