import type { TestProject } from 'vitest/node';
import { startCluster } from './cluster';

declare module 'vitest' {
  interface ProvidedContext {
    /** Set in the projects that run on PostgreSQL. */
    clusterUrl?: string;
  }
}

export default async function setup(project: TestProject) {
  const cluster = await startCluster();
  project.provide('clusterUrl', cluster.url);
  return cluster.stop;
}
