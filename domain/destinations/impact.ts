import { z } from 'zod';
import { add, normalise, parseDecimal, writeDecimal, type Decimal } from '../common/decimal';
import { text } from '../common/input';
import { JsonCursor } from '../json/cursor';
import { isPointer, splitPointer } from '../json/pointer';
import { scanJson, type JsonText } from '../json/scan';
import { findScope, type MaskPolicy } from '../masking/policy';
import { decodeText } from '../payloads/body';
import type { CurrencySum, Impact } from './replies';

const CURRENCY = /^[A-Za-z]{3}$/;

/** The ISO 4217 currencies whose minor unit is not a hundredth. */
const UNUSUAL_DECIMALS: [RegExp, number][] = [
  [/BIF|CLP|DJF|GNF|ISK|JPY|KMF|KRW|PYG|RWF|UGX|UYI|VND|VUV|XAF|XOF|XPF/, 0],
  [/BHD|IQD|JOD|KWD|LYD|OMR|TND/, 3],
  [/CLF|UYW/, 4],
];

const pathSchema = text(500)
  .refine((path) => path !== '' && isPointer(path), 'Must be a JSON Pointer, such as /amount')
  .refine((path) => !splitPointer(path).includes('*'), 'Must name one value, so it cannot hold *');

export const amountSchema = z
  .strictObject({
    path: pathSchema,
    unit: z
      .enum(['major', 'minor'], 'Must be major (19.99) or minor (1999)')
      .describe('`major` reads 19.99 as that many euros, and `minor` reads 1999 as cents.'),
    currencyPath: pathSchema.optional(),
    currency: z
      .string()
      .regex(CURRENCY, 'Must be three letters, such as EUR')
      .toUpperCase()
      .optional()
      .describe('For bodies that do not name their own.'),
  })
  .refine(
    ({ currency, currencyPath }) => (currency === undefined) !== (currencyPath === undefined),
    {
      path: ['currencyPath'],
      message: 'Give either the path of the currency or one currency for all events',
    },
  );
/** Where a destination's bodies hold their amount of money. */
export type AmountSetting = z.output<typeof amountSchema>;

/**
 * A sum of one item is its amount, and two sums that differ by one item give it away too. So no size
 * of batch is safe, and only what the policy shows is ever added up.
 */
export function hidesAmount({ path, currencyPath }: AmountSetting, policy: MaskPolicy): boolean {
  return [path, currencyPath ?? path].some(
    (pointer) => findScope(policy, splitPointer(pointer)).hiddenByDefault,
  );
}

function decimalsOf(currency: string): number {
  return UNUSUAL_DECIMALS.find(([codes]) => codes.test(currency))?.[1] ?? 2;
}

/** Empty where there is no value, or a repeated key leaves it unclear. */
function readAt(json: JsonText, pointer: string): string {
  return new JsonCursor(json).at(pointer, 'none')?.text ?? '';
}

export interface Money {
  currency: string;
  amount: Decimal;
}

export function readMoney(body: Uint8Array, setting: AmountSetting): Money | null {
  const json = scanJson(decodeText(body) ?? '');
  if (!json) return null;
  const amount = parseDecimal(readAt(json, setting.path));
  const code = setting.currencyPath ? readAt(json, setting.currencyPath) : setting.currency;
  if (!amount || !code || !CURRENCY.test(code)) return null;
  const currency = code.toUpperCase();
  const shift = setting.unit === 'minor' ? decimalsOf(currency) : 0;
  return { currency, amount: { units: amount.units, places: amount.places + shift } };
}

/** Adds up amounts one at a time, with no rounding. */
export class ImpactTally {
  private readonly sums = new Map<string, Omit<CurrencySum, 'amount'> & { total: Decimal }>();
  private unreadableCount = 0;
  private hiddenCount = 0;

  addHidden(): void {
    this.hiddenCount += 1;
  }

  add(money: Money | null): void {
    if (!money) {
      this.unreadableCount += 1;
      return;
    }
    const { currency, amount } = money;
    const sum = this.sums.get(currency);
    this.sums.set(currency, {
      currency,
      total: sum ? add(sum.total, amount) : amount,
      count: (sum?.count ?? 0) + 1,
      negativeCount: (sum?.negativeCount ?? 0) + (amount.units < 0n ? 1 : 0),
    });
  }

  toImpact(): Impact {
    const sums = [...this.sums.values()].map(({ total, ...sum }) => {
      const decimals = Math.max(decimalsOf(sum.currency), normalise(total).places);
      return { ...sum, amount: writeDecimal(total, decimals) ?? '' };
    });
    sums.sort((a, b) => a.currency.localeCompare(b.currency));
    return { sums, unreadableCount: this.unreadableCount, hiddenCount: this.hiddenCount };
  }
}
