'use client';

import { Check, Copy } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { Button } from './button';
import { ExactText } from './exact-text';
import { toast } from './toast';

interface CopyButtonProps {
  value: string | (() => Promise<string>);
  /** Such as "Copy event id"; the button's name when it has no children. */
  label: string;
  className?: string;
  children?: ReactNode;
}

/** Copies a value exactly, and shows a tick when it has. */
export function CopyButton({ value, label, className, children }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false);

  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 1500);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof value === 'string' ? value : await value());
      setCopied(true);
    } catch {
      toast.error(
        window.isSecureContext
          ? 'It could not be copied.'
          : 'Browsers allow copying only over HTTPS.',
      );
    }
  }

  return (
    <>
      <Button
        size="sm"
        variant={children ? 'secondary' : 'ghost'}
        icon={copied ? Check : Copy}
        aria-label={children ? undefined : label}
        className={className}
        onClick={() => void copy()}
      >
        {children}
      </Button>
      {copied && (
        <span role="status" className="sr-only">
          Copied
        </span>
      )}
    </>
  );
}

/** An id in monospace, with its copy button. */
export function Copyable({ value, label }: { value: string; label: string }): ReactNode {
  return (
    <span className="inline-flex max-w-full items-baseline gap-0.5">
      <span className="min-w-0 font-mono text-xs wrap-anywhere">
        <ExactText>{value}</ExactText>
      </span>
      <CopyButton value={value} label={label} className="-my-1.5 self-center" />
    </span>
  );
}
