import { z } from 'zod';

export const decodedSchema = z
  .stringbool()
  .optional()
  .describe('Gives the payload of a compressed, Protobuf or Avro body in place of its bytes.');
