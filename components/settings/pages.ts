export const SETTINGS_PAGES = [
  { href: '/settings/destinations', label: 'Destinations' },
  { href: '/settings/endpoints', label: 'Endpoints' },
  { href: '/settings/collectors', label: 'Collectors' },
  { href: '/settings/alerts', label: 'Alerts' },
  { href: '/settings/trace-links', label: 'Trace links' },
  { href: '/settings/retention', label: 'Retention' },
  { href: '/settings/teams', label: 'Teams' },
  { href: '/settings/people', label: 'People' },
  { href: '/settings/tokens', label: 'Tokens' },
  { href: '/settings/account', label: 'Account' },
];
