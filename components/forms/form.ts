import type { SyntheticEvent } from 'react';

export type ReadField = (name: string) => string;

/** Reads the form when it is sent, which also takes in what a password manager filled in. */
export function onSubmitFields(
  submit: (field: ReadField) => void,
): (event: SyntheticEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    submit((name) => String(data.get(name) ?? ''));
  };
}
