import type { BodyReply } from '@/server/services/insight/dead-letters/read-body';
import type { Call } from './routes';

/** Whatever type was stored, a body is never served as something that a browser would run. */
export function replyWithBody(c: Call, body: BodyReply): Response {
  const { bytes, sizeBytes, kind, masked, fileName, packing, undecoded } = body;
  return c.body(new Uint8Array(bytes), 200, {
    'content-type': 'application/octet-stream',
    'content-disposition': `attachment; filename="${fileName}"`,
    'content-security-policy': 'sandbox',
    'nixie-kind': kind,
    'nixie-masked': String(masked),
    'nixie-size': String(sizeBytes),
    ...(packing.length > 0 && { 'nixie-packing': packing.join(', ') }),
    ...(undecoded && { 'nixie-undecoded': undecoded }),
  });
}
