import type { ReactNode } from 'react';
import { Kbd } from '@/components/ui/kbd';

const SHORTCUTS: Record<string, [keys: string[], does: string][]> = {
  Everywhere: [
    [['⌘K', 'Ctrl K'], 'Go anywhere'],
    [['/'], 'Filter this page, or else search'],
    [['⌘Enter', 'Ctrl Enter'], 'Submit a reason, a correction or a preview'],
    [['Esc'], 'Close a dialog or a menu'],
    [['?'], 'Show this list'],
  ],
  'In a list': [
    [['j', 'k'], 'Move down, move up'],
    [['Enter'], 'Open'],
  ],
  'In the list of dead letters': [
    [['↓', '↑'], 'Move down or up from a row'],
    [['x'], 'Select; shift-click selects a range'],
    [['⌘A', 'Ctrl A'], 'Select all that match'],
    [['b'], 'Go to the selection’s buttons'],
    [['Esc'], 'Close the item, then clear the selection'],
  ],
  'On the selection, or else the current item or group': [
    [['r'], 'Replay'],
    [['e'], 'Correct'],
    [['d'], 'Discard'],
    [['u'], 'Restore discarded items'],
    [['a'], 'Assign the group'],
  ],
  'On a batch': [
    [['⌘Enter', 'Ctrl Enter'], 'Submit, approve or resume'],
    [['⌘.', 'Ctrl .'], 'Pause'],
  ],
};

export function Shortcuts(): ReactNode {
  return Object.entries(SHORTCUTS).map(([where, shortcuts]) => (
    <section key={where} className="mt-4">
      <h3 className="text-xs font-medium text-ink-faint">{where}</h3>
      <dl>
        {shortcuts.map(([keys, does]) => (
          <div key={does} className="flex items-center justify-between gap-3 py-1">
            <dt>{does}</dt>
            <dd className="flex shrink-0 gap-1">
              {keys.map((key) => (
                <Kbd key={key}>{key}</Kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  ));
}
