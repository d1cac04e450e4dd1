'use client';

import dynamic from 'next/dynamic';

/** CodeMirror is large, so it is fetched only when an editor is shown. */
export const CodeEditor = dynamic(async () => (await import('./code-mirror')).CodeMirror, {
  ssr: false,
  loading: () => (
    <div
      role="status"
      aria-label="Loading the editor"
      className="h-56.5 rounded-md border border-line-strong bg-sunken"
    />
  ),
});
