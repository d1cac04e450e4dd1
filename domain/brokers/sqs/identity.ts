import { z } from 'zod';
import { requiredText } from '../../common/input';
import type { FieldError } from '../../common/replies';
import type { BrokerOption } from '../kind';

export const IDENTITY_OPTIONS: Record<string, BrokerOption> = {
  identity: {
    label: 'Use the server’s own identity',
    hint: 'In place of a key: the role of the pod, task or instance that Nixie runs on. It takes an admin of all teams.',
    whenTicked: 'server',
    isUsual: true,
    schema: z.literal('server', 'Must be server, or left out'),
  },
  roleArn: {
    label: 'Role to assume',
    hint: 'Assumed with the key, or with the server’s identity.',
    example: 'arn:aws:iam::123456789012:role/nixie',
    schema: requiredText(2048).regex(
      /^arn:aws[a-z-]*:iam::\d{12}:role\/[\w+=,.@/-]+$/,
      'Write it as in arn:aws:iam::123456789012:role/nixie',
    ),
  },
  externalId: {
    label: 'External id',
    hint: 'If the role’s trust policy asks for one.',
    schema: requiredText(1224).regex(
      /^[\w+=,.@:/-]{2,}$/,
      'Give two or more letters, digits and _ + = , . @ : / -',
    ),
  },
};

/** Whether a collector signs as the machine that Nixie runs on. */
export function usesServerIdentity({ options }: { options: Record<string, string> }): boolean {
  return options.identity === 'server';
}

export function refuseIdentity(options: Record<string, string>): FieldError | null {
  if (options.externalId === undefined || options.roleArn !== undefined) return null;
  return { field: 'options.externalId', message: 'It is used only with a role to assume' };
}
