import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const NEW_KEY = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];

/** A private authority, and a certificate that it signed for these names. */
export function createCertificates(...names: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'nixie-certificates-'));
  const [caFile, caKeyFile, certFile, keyFile] = ['ca.pem', 'ca.key', 'cert.pem', 'key.pem'].map(
    (name) => join(folder, name),
  );
  const create = (...options) =>
    execFileSync('openssl', ['req', '-x509', ...NEW_KEY, ...options], { stdio: 'pipe' });
  create('-subj', '/CN=Test authority', '-keyout', caKeyFile, '-out', caFile);
  create(
    ...['-subj', '/CN=Test server', '-CA', caFile, '-CAkey', caKeyFile],
    ...['-addext', `subjectAltName=${names.map((name) => `DNS:${name}`).join(',')}`],
    ...['-addext', 'basicConstraints=CA:FALSE', '-keyout', keyFile, '-out', certFile],
  );
  // A server may run as another user.
  chmodSync(folder, 0o755);
  chmodSync(keyFile, 0o644);
  const [ca, cert, key] = [caFile, certFile, keyFile].map((file) => readFileSync(file, 'utf8'));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  return { ca, cert, key, caFile, certFile, keyFile, remove };
}
