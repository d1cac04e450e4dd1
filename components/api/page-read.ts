import {
  CONSOLE_BRIDGE,
  type BridgeHolder,
  type PageRequest,
} from '@/domain/access/console-bridge';

export const isServer = typeof window === 'undefined';

/** A page waits this long for its reads in all. What is slower is left to the browser. */
const PAGE_WAIT_MS = 300;

const deadlines = new WeakMap<PageRequest, number>();

/** A read by a component that the server is drawing. It fails for anything but a prompt answer. */
export async function readForPage<Reply>(url: string): Promise<Reply> {
  const page = (globalThis as BridgeHolder)[CONSOLE_BRIDGE]?.currentPage();
  if (!page) throw new Error('There is no server to ask.');
  const deadline = deadlines.get(page) ?? performance.now() + PAGE_WAIT_MS;
  deadlines.set(page, deadline);

  const leftMs = deadline - performance.now();
  if (leftMs <= 0) throw new Error('The page has waited long enough.');
  const late = new Promise<null>((resolve) => setTimeout(resolve, leftMs, null));
  const reply = await Promise.race([page.read(url), late]);
  if (!reply?.ok) throw new Error('This read is left to the browser.');
  return (await reply.json()) as Reply;
}
