import { CATEGORY_TEXT, type Category } from './category';

/** The categories whose cause an admin mends in the destination's settings. */
export const AFTER_REPAIR: Partial<Record<Category, string>> = {
  authentication: 'Replay with the new credential',
  configuration: 'Replay to the new address',
};

/** `repairedAt` is set once the settings at fault have changed since the latest failure. */
export function describeNextStep(failure: {
  category: Category;
  repairedAt: string | null;
}): string {
  const { category, repairedAt } = failure;
  return (repairedAt && AFTER_REPAIR[category]) ?? CATEGORY_TEXT[category].nextStep;
}
