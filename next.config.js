/** @type {import('next').NextConfig} */
const config = {
  // For the files of Next.js that the package needs. See scripts/next-runtime.js.
  output: 'standalone',
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  allowedDevOrigins: ['127.0.0.1'],
  images: { unoptimized: true },
  // `tsc` checks types as a step of its own, which keeps the first start short.
  typescript: { ignoreBuildErrors: true },
  // A page loads in moments when first asked for. Loading them all would slow each start.
  experimental: { preloadEntriesOnStart: false },
  turbopack: {
    // Otherwise a lockfile in some parent folder would be taken as the project's root.
    root: import.meta.dirname,
    resolveAlias: { 'csv-parse': { browser: 'csv-parse/browser/esm' } },
  },
};

export default config;
