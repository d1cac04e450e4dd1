const NO_TARGET = new Map([
  [
    'sns',
    'Nixie cannot replay to an SNS topic. Give the SQS queue or the URL of the subscriber that failed',
  ],
  ['lambda', 'Nixie cannot invoke a Lambda function. Give an SQS queue that triggers it'],
]);

/** Why this is no address, if it is an Amazon Resource Name. */
export function refuseArn(text: string): string | null {
  const service = /^\s*arn:aws[a-z-]*:([^:]*):/.exec(text)?.[1];
  if (service === undefined) return null;
  return (
    NO_TARGET.get(service) ??
    'Nixie takes no ARN here. Give an SQS queue by its name, and its endpoint as a URL'
  );
}
