export const GIVE_BACK_EFFECT =
  'Each item goes to the end of its dead letter queue, with the body and headers that it was first collected with, and is resolved as given back. No consumer of its origin gets it.';
