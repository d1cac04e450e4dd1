import type { ReactNode } from 'react';
import { SettingsFrame } from '@/components/settings/settings-frame';

export default function SettingsLayout({ children }: { children: ReactNode }): ReactNode {
  return <SettingsFrame>{children}</SettingsFrame>;
}
