/** Settings of whoever runs the tests, which would send them through a proxy or to a real account. */
const OUTSIDE_SETTINGS = /^((https?|no)_proxy$|AWS_)/i;

/** With these, the AWS SDK finds no identity in a file, and asks no metadata service for one. */
const NO_AWS_IDENTITY = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
};

/** For the runner's own process, whose environment its workers and their commands inherit. */
export function isolateEnvironment() {
  for (const name of Object.keys(process.env)) {
    if (OUTSIDE_SETTINGS.test(name)) delete process.env[name];
  }
  Object.assign(process.env, NO_AWS_IDENTITY);
}
