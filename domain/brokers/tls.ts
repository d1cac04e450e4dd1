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
