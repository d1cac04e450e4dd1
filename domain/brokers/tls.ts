import { requiredText } from '../common/input';
import type { FieldError } from '../common/replies';
import type { BrokerAddress, BrokerOption } from './kind';

/** Every kind that speaks TLS has this as `options.caCertificate`. */
export const CA_CERTIFICATE: BrokerOption = {
  label: 'CA certificate',
  hint: 'In PEM, where a private authority signed the server’s certificate. No other is then trusted.',
  example: '-----BEGIN CERTIFICATE-----',
  schema: requiredText(10_000)
    .refine(
      (text) => !text.includes('PRIVATE KEY'),
      'This holds a private key. Give only the authority’s certificate',
    )
    .refine(
      (text) => text.includes('-----BEGIN CERTIFICATE-----'),
      'Give the text of the PEM file, from -----BEGIN CERTIFICATE----- on',
    ),
  multiline: true,
};

/** Whoever gives an authority expects it to be checked. `secureScheme` is such as `amqps:`. */
export function refuseUnusedCa(
  { url, options }: BrokerAddress,
  secureScheme: string,
): FieldError | null {
  if (options.caCertificate === undefined || new URL(url).protocol === secureScheme) return null;
  const message = `It is used only with TLS. Start the URL with ${secureScheme}//`;
  return { field: 'options.caCertificate', message };
}

/** Null for any other error. Node's own words end in mid-sentence where a certificate names no address. */
export function describeWrongName(
  error: Error & { code?: string; host?: string; cert?: { subjectaltname?: string } },
): string | null {
  if (error.code !== 'ERR_TLS_CERT_ALTNAME_INVALID') return null;
  const names = error.cert?.subjectaltname?.replaceAll(/DNS:|IP Address:/g, '');
  return `The server’s certificate is for another name than ${error.host}${names ? `: ${names}` : ''}`;
}
