import { text } from '../common/input';
import { isPointer } from '../json/pointer';

export const pointerPatternSchema = text(500).refine(
  (value) => value !== '' && isPointer(value),
  'Must be a JSON Pointer, such as /card/number or /items/*/iban',
);
