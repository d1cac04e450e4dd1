import { quote } from '@/components/ui/snippet';

/** A command that reports one sample failure. Without a token it reads `NIXIE_TOKEN`. */
export function sampleReportCommand(url: string, destination: string, token?: string): string {
  const report = `{
  "destination": ${JSON.stringify(destination)},
  "event": { "source": "my-app", "id": "evt_sample_1", "type": "sample.created",
             "body": { "note": "A sample event" } },
  "failure": { "status": 503, "message": "A sample failure: upstream unavailable" }
}`;
  return [
    `curl ${quote(`${url}/api/v1/dead-letters`)}`,
    `-H "Authorization: Bearer ${token ?? '$NIXIE_TOKEN'}"`,
    `-H 'Content-Type: application/json'`,
    `-d ${quote(report)}`,
  ].join(' \\\n  ');
}
