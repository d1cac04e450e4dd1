import type { TestProject } from 'vitest/node';
import {
  startMoto,
  startPubsub,
  startRabbitmq,
  startRedis,
  type BrokerTls,
} from './broker-servers';
import { createCertificates } from './certificates';
import { freePort } from './free-port';
import { createServerFolder } from './server-process';

declare module 'vitest' {
  interface ProvidedContext {
    /** These are set in the project `brokers`. Its files share them, so queue names must differ. */
    rabbitmqUrl?: string;
    rabbitmqManagementPort?: number;
    redisUrl?: string;
    sqsEndpoint?: string;
    pubsubEndpoint?: string;
    tls?: BrokerTls;
  }
}

export default async function setup(project: TestProject) {
  const folder = createServerFolder('brokers');
  const managementPort = await freePort();
  project.provide('rabbitmqManagementPort', managementPort);
  const { remove, ...certificates } = createCertificates('localhost');
  process.once('exit', remove);
  const tls = {
    ...certificates,
    rabbitmqPort: await freePort(),
    managementPort: await freePort(),
    redisPort: await freePort(),
  };
  project.provide('tls', tls);
  const starts = [
    startRabbitmq(folder, managementPort, tls),
    startRedis(folder, tls),
    startMoto(folder),
    startPubsub(folder),
  ];
  try {
    const [rabbitmqUrl, redisUrl, sqsEndpoint, pubsubEndpoint] = await Promise.all(starts);
    project.provide('rabbitmqUrl', rabbitmqUrl);
    project.provide('redisUrl', redisUrl);
    project.provide('sqsEndpoint', sqsEndpoint);
    project.provide('pubsubEndpoint', pubsubEndpoint);
  } catch (error) {
    await Promise.allSettled(starts);
    await folder.stop();
    throw error;
  }
  return folder.stop;
}
