import { prepareEmbeddedTemplate } from './data-folder';

export default async function setup() {
  await prepareEmbeddedTemplate();
}
