import type { ReactNode } from 'react';
import { moduleOnDemand } from '@/components/ui/on-demand';
import type { CodeEditorProps } from './code-mirror';

const { useModule } = moduleOnDemand(() => import('./code-mirror'));

/** CodeMirror is large, so the page is drawn first, with room kept for it. */
export function CodeEditor(props: CodeEditorProps): ReactNode {
  const loaded = useModule(true);
  if (loaded) return <loaded.CodeMirror {...props} />;
  return <div className="h-56.5 animate-pulse rounded-md border border-line-strong bg-sunken" />;
}
