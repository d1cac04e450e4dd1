/** The sample shop's goods and the places it ships to. */
export const PRODUCTS = [
  { sku: 'KTL-210', title: 'Gooseneck kettle', price_minor: 5900 },
  { sku: 'GRN-044', title: 'Hand grinder', price_minor: 8450 },
  { sku: 'FLT-100', title: 'Paper filters, 100', price_minor: 599 },
  { sku: 'BNS-500', title: 'House blend, 500 g', price_minor: 1999 },
  { sku: 'MUG-012', title: 'Stoneware mug', price_minor: 1450 },
  { sku: 'SCL-301', title: 'Brewing scale', price_minor: 4200 },
] as const;

export const PLACES = [
  { city: 'Rotterdam', postcode: '3011 AD', country: 'NL' },
  { city: 'Köln', postcode: '50667', country: 'DE' },
  { city: 'Lyon', postcode: '69002', country: 'FR' },
  { city: 'Malmö', postcode: '211 22', country: 'SE' },
  { city: 'Porto', postcode: '4000-322', country: 'PT' },
  { city: 'Kraków', postcode: '31-042', country: 'PL' },
] as const;
