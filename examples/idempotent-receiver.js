// A webhook receiver that has one effect for each event however often it is sent, and tells Nixie
// when it is done. docs/delivery.md shows how to run it.
import { appendFileSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';

const {
  NIXIE_URL,
  NIXIE_TOKEN,
  DESTINATION,
  SIGNING_SECRET,
  LEDGER = 'ledger.jsonl',
  PORT = '8080',
} = process.env;
const verifier = new Webhook(SIGNING_SECRET);

// The file stands in for your database. What matters is that the effect and the id that guards it are
// one write: with SQL, one transaction and a unique index on the id.
const lines = readFileSync(LEDGER, { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean);
const entryOf = new Map(lines.map((line, index) => [JSON.parse(line).webhookId, index + 1]));

function recordOnce(webhookId, event) {
  if (!entryOf.has(webhookId)) {
    appendFileSync(LEDGER, `${JSON.stringify({ webhookId, event })}\n`, { flush: true });
    entryOf.set(webhookId, entryOf.size + 1);
  }
  return `entry ${entryOf.get(webhookId)}`;
}

// Confirming twice is harmless. If no confirmation gets through, Nixie's deadline opens a dead letter.
async function confirm(webhookId, reference) {
  for (const waitMs of [1000, 5000, 30_000]) {
    const reply = await fetch(`${NIXIE_URL}/api/v1/confirmations`, {
      method: 'POST',
      headers: { authorization: `Bearer ${NIXIE_TOKEN}`, 'content-type': 'application/json' },
      body: JSON.stringify({
        destination: DESTINATION,
        webhookId,
        outcome: 'processed',
        reference,
      }),
    }).catch((error) => new Response(error.message, { status: 503 }));
    if (reply.ok) return;
    console.error(`Could not confirm ${webhookId}: ${await reply.text()}`);
    if (reply.status < 500) return;
    await delay(waitMs);
  }
}

const server = createServer(async (request, response) => {
  let event;
  try {
    event = verifier.verify(await text(request), request.headers);
  } catch {
    response.writeHead(401).end();
    return;
  }
  const webhookId = request.headers['webhook-id'];
  const reference = recordOnce(webhookId, event);
  response.writeHead(202).end();
  // A repeat is confirmed too: it may have been sent because the first confirmation was lost.
  await confirm(webhookId, reference);
});

server.listen(Number(PORT), '127.0.0.1', () => {
  console.log(`Receiving at http://127.0.0.1:${server.address().port}`);
});
