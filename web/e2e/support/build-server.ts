import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds the server, with the bundle in dist/, unless AURORA_TEST_BINARY names one. */
export default function buildServer() {
  if (process.env.AURORA_TEST_BINARY) return;
  const directory = mkdtempSync(join(tmpdir(), 'aurora-editor-'));
  process.env.AURORA_TEST_BINARY = join(directory, 'aurora-sql');
  execFileSync('go', ['build', '-o', process.env.AURORA_TEST_BINARY, '../cmd/aurora-sql'], { stdio: 'inherit' });
  return () => rmSync(directory, { recursive: true });
}
