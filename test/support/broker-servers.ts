import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  findMoto,
  findOnPath,
  findPubsubEmulator,
  findRabbitmq,
  findRedis,
} from '@/scripts/find-tools.js';
import type { createCertificates } from './certificates';
import { freePort } from './free-port';
import { startScriptedPubsub } from './scripted-pubsub';
import type { ServerFolder } from './server-process';

function need(program: string | undefined, name: string) {
  if (!program) throw new Error(`These tests need ${name}. \`npm test\` installs it.`);
  return program;
}

/** A certificate, and the further ports on which the brokers speak TLS with it. */
export interface BrokerTls extends Omit<ReturnType<typeof createCertificates>, 'remove'> {
  rabbitmqPort: number;
  managementPort: number;
  redisPort: number;
}

function listRabbitmqTls({ rabbitmqPort, managementPort, certFile, keyFile }: BrokerTls) {
  return [
    `listeners.ssl.1 = 127.0.0.1:${rabbitmqPort}`,
    `management.ssl.port = ${managementPort}`,
    'management.ssl.ip = 127.0.0.1',
    ...['ssl_options', 'management.ssl'].flatMap((part) => [
      `${part}.certfile = ${certFile}`,
      `${part}.keyfile = ${keyFile}`,
    ]),
  ];
}

/** Erlang's port mapper and its distribution are private and on loopback too. */
export async function startRabbitmq(
  folder: ServerFolder,
  managementPort?: number,
  tls?: BrokerTls,
) {
  const program = need(findRabbitmq(), 'RabbitMQ');
  const [port, mapperPort, distributionPort] = await Promise.all([
    freePort(),
    freePort(),
    freePort(),
  ]);
  const password = randomBytes(12).toString('hex');
  const inFolder = (name: string) => join(folder.path, name);
  const settings = [
    `listeners.tcp.1 = 127.0.0.1:${port}`,
    // RabbitMQ 4's own limit is below Nixie's.
    `max_message_size = ${128 * 2 ** 20}`,
    'default_user = sample',
    `default_pass = p${password}`,
    ...(managementPort
      ? [`management.tcp.port = ${managementPort}`, 'management.tcp.ip = 127.0.0.1']
      : []),
    ...(tls ? listRabbitmqTls(tls) : []),
  ];
  writeFileSync(inFolder('rabbitmq.conf'), `${settings.join('\n')}\n`);
  writeFileSync(inFolder('plugins'), managementPort ? '[rabbitmq_management].' : '[].');

  const mapper = { ERL_EPMD_ADDRESS: '127.0.0.1', ERL_EPMD_PORT: String(mapperPort) };
  // Started by Erlang, it would detach itself and outlive the run.
  await folder.start([need(findOnPath('epmd'), 'Erlang')], mapperPort, mapper);
  await folder.start([program], port, {
    ...mapper,
    RABBITMQ_NODENAME: 'sample@localhost',
    RABBITMQ_DIST_PORT: String(distributionPort),
    RABBITMQ_CONF_ENV_FILE: inFolder('none'),
    RABBITMQ_ADVANCED_CONFIG_FILE: inFolder('none.config'),
    RABBITMQ_CONFIG_FILE: inFolder('rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: inFolder('plugins'),
    RABBITMQ_MNESIA_BASE: inFolder('rabbitmq'),
    RABBITMQ_LOG_BASE: inFolder('rabbitmq-log'),
    RABBITMQ_SCHEDULER_BIND_TYPE: 'u',
    ERL_FLAGS: '-kernel inet_dist_use_interface {127,0,0,1}',
  });
  return `amqp://sample:p${password}@127.0.0.1:${port}`;
}

export async function startRedis(folder: ServerFolder, tls?: BrokerTls) {
  const port = await freePort();
  const password = randomBytes(12).toString('hex');
  const options = ['--bind', '127.0.0.1', '--port', String(port), '--save', ''];
  if (tls) {
    options.push('--tls-port', String(tls.redisPort), '--tls-auth-clients', 'no');
    options.push('--tls-cert-file', tls.certFile, '--tls-key-file', tls.keyFile);
  }
  await folder.start([need(findRedis(), 'Redis'), ...options, '--requirepass', password], port);
  return `redis://:${password}@127.0.0.1:${port}`;
}

/** Google's emulator where it is installed, and otherwise scripted replies from this process. */
export async function startPubsub(folder: ServerFolder) {
  const emulator = findPubsubEmulator();
  if (!emulator) return startScriptedPubsub();
  const port = await freePort();
  const java = ['java', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-jar', emulator];
  await folder.start([...java, '--host=127.0.0.1', `--port=${port}`], port);
  return `http://127.0.0.1:${port}`;
}

/** An emulator of Amazon SQS. */
export async function startMoto(folder: ServerFolder) {
  const port = await freePort();
  const command = [need(findMoto(), 'moto'), '--host', '127.0.0.1', '--port', String(port)];
  await folder.start(command, port, { AWS_EC2_METADATA_DISABLED: 'true' });
  return `http://127.0.0.1:${port}`;
}
