import { z } from 'zod';

// Next.js runs this before any page. Zod would try eval, which the content security policy forbids.
z.config({ jitless: true });
