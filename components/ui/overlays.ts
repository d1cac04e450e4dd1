import { moduleOnDemand } from './on-demand';
import type * as Primitives from './overlay-primitives';

const overlays = moduleOnDemand(() => import('./overlay-primitives'));

/** What dialogs, menus and tooltips are made of, once it has loaded. */
export const useOverlays = overlays.useModule;

/** The same, for the parts inside one that is open. */
export function loadedOverlays(): typeof Primitives {
  const loaded = overlays.peek();
  if (!loaded) throw new Error('This belongs inside a dialog or a menu.');
  return loaded;
}
