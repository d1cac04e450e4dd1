export const ROLES = ['viewer', 'operator', 'owner', 'auditor', 'admin'] as const;
export type Role = (typeof ROLES)[number];

export const SERVICE_SCOPES = ['report', 'confirm', 'metrics', 'replay'] as const;
export type ServiceScope = (typeof SERVICE_SCOPES)[number];

/** How much of its person's roles a personal token may use. */
export const TOKEN_ACCESS = ['read', 'draft', 'full'] as const;
export type TokenAccess = (typeof TOKEN_ACCESS)[number];
