import { quote } from '@/components/ui/snippet';

/** A command that confirms the event in `WEBHOOK_ID`. Without a token it reads `NIXIE_TOKEN`. */
export function confirmCommand(url: string, destination: string, token?: string): string {
  const before = `{"destination": ${JSON.stringify(destination)}, "outcome": "processed",\n       "webhookId": "`;
  return [
    `curl ${quote(`${url}/api/v1/confirmations`)}`,
    `-H "Authorization: Bearer ${token ?? '$NIXIE_TOKEN'}"`,
    `-H 'Content-Type: application/json'`,
    `-d ${quote(before)}"$WEBHOOK_ID"'"}'`,
  ].join(' \\\n  ');
}
