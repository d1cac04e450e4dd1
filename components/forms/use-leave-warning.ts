import { useEffect } from 'react';
import { holdWork } from '@/components/ui/unsaved-work';

/** While `unsaved` holds, every way of leaving the page asks first. `loss` says what is at stake. */
export function useLeaveWarning(unsaved: boolean, loss?: string): void {
  useEffect(() => (unsaved ? holdWork(loss) : undefined), [unsaved, loss]);
}
