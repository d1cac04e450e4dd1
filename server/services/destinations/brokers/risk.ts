import type { Reader, ReturnRisk } from '@/server/connectors/broker';

const UNTOLD: ReturnRisk = {
  text: 'Its broker cannot say that a message which is read and put back comes to no harm.',
  mayLose: true,
};

/** For a kind that removes messages. */
export function findReturnRisk(reader: Reader): Promise<ReturnRisk | null> {
  return reader.findReturnRisk?.() ?? Promise.resolve(UNTOLD);
}

/** Why a queue cannot be read in passes that leave its messages there, or null. */
export async function findLeavingRisk(reader: Reader): Promise<string | null> {
  const risk = await findReturnRisk(reader);
  return risk?.text ?? (reader.putBack ? null : UNTOLD.text);
}
