export * from '@/domain/format';
