const PATH = /^projects\/[a-z0-9][\w.:-]{0,99}\/(topics|subscriptions)\/[a-z][\w.~+%-]{2,254}$/i;

export const TOPIC_HELP = 'Give its full name, as in projects/shop/topics/orders';
export const SUBSCRIPTION_HELP =
  'Give its full name, as in projects/shop/subscriptions/orders-dead';

export function isTopic(name: string): boolean {
  return PATH.exec(name)?.[1] === 'topics';
}

export function isSubscription(name: string): boolean {
  return PATH.exec(name)?.[1] === 'subscriptions';
}

/** `orders`, of `projects/shop/topics/orders`. */
export function shortenName(name: string): string {
  return PATH.test(name) ? name.slice(name.lastIndexOf('/') + 1) : name;
}

/** `projects/shop`, of the same. */
export function projectOf(name: string): string {
  return name.split('/', 2).join('/');
}
