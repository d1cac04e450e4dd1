// Next.js runs this before any page. Zod would try eval, which the content security policy forbids.
// This is where `z.config` keeps its settings; calling it would load zod on pages that have no use for it.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

export {};
