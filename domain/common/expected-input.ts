import { z } from 'zod';

const expectedShape = {
  /** Fields as the caller last read them. If one differs from what is stored, nothing is saved. */
  expected: z.record(z.string(), z.unknown()).optional(),
};

/** The schema of a `PATCH` that can be made conditional. */
export function withExpected<Shape extends z.ZodRawShape>(
  schema: z.ZodObject<Shape, z.core.$strict>,
): z.ZodObject<z.util.Extend<Shape, z.util.Writeable<typeof expectedShape>>, z.core.$strict> {
  return schema.extend(expectedShape);
}
