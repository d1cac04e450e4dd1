// For `import()`, which in the bundle gives no named exports of a CommonJS library such as this.
export { stringify } from 'yaml';
