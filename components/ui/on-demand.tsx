/*
 * For script that a page's first view does without. `next/dynamic` and `lazy` suspend, and React then
 * holds back what has loaded for up to 300 ms, in which keys meant for a dialog reach the page.
 */
import {
  useEffect,
  useState,
  useSyncExternalStore,
  type ComponentType,
  type ReactNode,
} from 'react';

/** How long after a page has started its other script is fetched, if nothing asks sooner. */
const AHEAD_AFTER_MS = 300;

const notLoaded = new Set<() => Promise<void>>();
let isIdle = false;

export interface OnDemand<Module> {
  /** Undefined until it has loaded. */
  useModule(isWanted: boolean): Module | undefined;
  peek(): Module | undefined;
  load(): Promise<void>;
}

function loadAhead(): void {
  // A failure is met again, and shown, when the script is wanted.
  for (const load of notLoaded) load().catch(() => undefined);
}

/** So that the first press of a key finds its dialog there. */
export function loadAheadWhenIdle(): () => void {
  const timer = setTimeout(() => {
    isIdle = true;
    loadAhead();
  }, AHEAD_AFTER_MS);
  return () => clearTimeout(timer);
}

export function moduleOnDemand<Module>(importModule: () => Promise<Module>): OnDemand<Module> {
  let loaded: Module | undefined;
  const listeners = new Set<() => void>();
  const peek = (): Module | undefined => loaded;

  async function load(): Promise<void> {
    notLoaded.delete(load);
    loaded = await importModule();
    for (const listener of listeners) listener();
  }

  function subscribe(listener: () => void): () => void {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  function useModule(isWanted: boolean): Module | undefined {
    const found = useSyncExternalStore(subscribe, peek, () => undefined);
    const [fault, setFault] = useState<Error>();
    useEffect(() => {
      if (isWanted && !loaded) load().catch(setFault);
    }, [isWanted]);
    if (fault) throw fault;
    return found;
  }

  notLoaded.add(load);
  if (isIdle) setTimeout(loadAhead, AHEAD_AFTER_MS);
  return { useModule, peek, load };
}

/** A component that is nothing until its script has loaded, and is never drawn on the server. */
export function onDemand<Props extends object>(
  importComponent: () => Promise<ComponentType<Props>>,
): ComponentType<Props> {
  const { useModule } = moduleOnDemand(async () => ({ Component: await importComponent() }));
  return function OnDemandComponent(props: Props): ReactNode {
    const loaded = useModule(true);
    return loaded && <loaded.Component {...props} />;
  };
}
