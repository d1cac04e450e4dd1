import type { FieldTexts } from './texts';

const NAME = 'The person’s name, as others see it.';
const EMAIL = 'The email address with which the person signs in.';

export const ACCOUNT: FieldTexts = {
  token: 'The token in the set-up link that Nixie prints when it starts with no admin.',
  email: EMAIL,
  name: NAME,
  password: 'The first admin’s password.',
  currentPassword: 'The password that you have now.',
  newPassword: 'The password to replace it with.',
};

export const TOKENS: FieldTexts = {
  name: 'What the token is for, so that you can recognise it in the list.',
  expiresAt:
    'When it stops working. By default it never does, but a token made with another token ends with that one.',
  scopes:
    'Makes it a service token, which can only report failures, confirm events, read metrics or request replays. Without scopes it is a personal token, which can do what you can.',
  destination:
    'Ties a service token to this destination. `confirm` and `replay` need one, and `metrics` takes none.',
  email: 'Your email address, with `password`, if you have no token yet.',
  password: 'Your password, with `email`.',
};

export const PEOPLE: FieldTexts = {
  email: EMAIL,
  name: NAME,
  'createUser password':
    'Without a password, the person gets in by an invite link or by single sign-on.',
  password: 'A new password. It ends the person’s sessions, and leaves their tokens working.',
  roles: 'All of the person’s roles. A change replaces the whole list.',
  'roles.role':
    'A `viewer` sees metadata. An `operator` also reads payloads, corrects and requests batches, and an `owner` also approves them. An `auditor` sees metadata and the audit trail. An `admin` operates, audits and configures.',
  'roles.team': 'The team in which the role is held. Null means all teams.',
  disabled: 'With true, the person’s sessions end and their personal tokens stop working.',
  token: 'The token after the `#` in the invite link.',
};
