/** For a label that gives way to its icon on a narrow screen, and is then a tooltip. */
export const ICON_BELOW = {
  sm: { className: 'max-sm:sr-only', media: '(width < 40rem)' },
  lg: { className: 'max-lg:sr-only', media: '(width < 64rem)' },
  xl: { className: 'max-xl:sr-only', media: '(width < 80rem)' },
};
