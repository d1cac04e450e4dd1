import { useEffect, type ReactNode } from 'react';
import type { ExternalToast, toast as sonnerToast } from 'sonner';
import { moduleOnDemand } from './on-demand';

type Kind = 'message' | 'success' | 'error';
type Toast = (message: string, options?: ExternalToast) => void;

const { useModule, load } = moduleOnDemand(() => import('sonner'));
/** Sonner shows only what is said once its `Toaster` is on the page. */
const early: (() => void)[] = [];
let shown: typeof sonnerToast | undefined;

function toastOf(kind: Kind): Toast {
  return (message, options) => {
    if (shown) return void shown[kind](message, options);
    early.push(() => shown?.[kind](message, options));
    void load();
  };
}

/** A short notice in the corner, of what has just happened. */
export const toast = {
  message: toastOf('message'),
  success: toastOf('success'),
  error: toastOf('error'),
};

export function Toaster(): ReactNode {
  const sonner = useModule(false);
  useEffect(() => {
    shown = sonner?.toast;
    if (shown) for (const say of early.splice(0)) say();
  }, [sonner]);
  const className = 'border-line-strong! bg-raised! font-sans text-ink! shadow-overlay!';
  return sonner && <sonner.Toaster theme="system" toastOptions={{ className }} />;
}
