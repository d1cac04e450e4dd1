export * from './access';
export * from './audit';
export * from './batches';
export * from './columns';
export * from './dead-letters';
export * from './deliveries';
export * from './destinations';
export * from './events';
