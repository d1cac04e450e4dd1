import { GeistMono } from 'geist/font/mono';
import { GeistSans } from 'geist/font/sans';
import type { Metadata } from 'next';
import { connection } from 'next/server';
import type { ReactNode } from 'react';
import { Providers } from '@/components/shell/providers';
import './globals.css';

export const metadata: Metadata = {
  title: { default: 'Nixie', template: '%s · Nixie' },
  description: 'Find out why events failed, and get them delivered safely.',
  robots: { index: false },
};

async function readClock(): Promise<number> {
  // A page made at build time could not carry the nonce that its scripts need, nor the time.
  await connection();
  return Date.now();
}

export default async function RootLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  return (
    <html lang="en" className={`${GeistSans.variable} ${GeistMono.variable}`}>
      <body>
        <Providers drawnAt={await readClock()}>{children}</Providers>
      </body>
    </html>
  );
}
