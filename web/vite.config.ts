import { defineConfig } from 'vitest/config';

export default defineConfig({
  base: './',
  build: {
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The first to have light-dark(), on which both themes rest.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    license: { fileName: 'assets/licenses.md' },
    modulePreload: { polyfill: false },
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log),
      // Fixed names, and the libraries apart from our code, keep the committed bundle's changes small.
      output: {
        entryFileNames: 'assets/editor.js',
        chunkFileNames: 'assets/[name].js',
        assetFileNames: 'assets/[name][extname]',
        codeSplitting: { groups: [{ name: 'libraries', test: /node_modules/ }] },
      },
    },
  },
  test: {
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts'], testTimeout: 60_000 } },
      {
        test: {
          name: 'browser',
          include: ['e2e/*.test.ts'],
          globalSetup: 'e2e/support/build-server.ts',
          fileParallelism: false,
          testTimeout: 300_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: Number(process.env.AURORA_TEST_PATIENCE_MS ?? 60_000) } },
        },
      },
    ],
  },
});
