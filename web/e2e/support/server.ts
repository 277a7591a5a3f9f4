import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Line, Row } from '../../src/api/types';

export interface Server {
  url: string;
  /** Runs statements as the superuser, and gives their rows. */
  sql: (text: string) => Promise<Row[]>;
  post: <T>(path: string, body: unknown) => Promise<T>;
  stop: () => Promise<void>;
  /** Starts it again, at the same address and with the same data. */
  start: () => Promise<void>;
}

/** Starts a server of the test's own, which ends with the test. */
export async function startServer(password = ''): Promise<Server> {
  const data = mkdtempSync(join(tmpdir(), 'aurora-data-'));
  const send = async (path: string, body: unknown) => {
    const headers = {
      'Content-Type': 'application/json',
      Authorization: `Basic ${btoa(`aurora:${password}`)}`,
      Connection: 'close',
    };
    const response = await fetch(`${server.url}/api/v1${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return text;
  };
  const server: Server = {
    url: 'http://127.0.0.1:0',
    post: async <T>(path: string, body: unknown) => JSON.parse(await send(path, body)) as T,
    async sql(sql) {
      const lines = (await send('/sql', { sql }))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line) as Line);
      const error = lines.at(-1)?.error;
      if (error) throw new Error(error.message);
      return lines.flatMap((line) => line.rows ?? []);
    },
    stop: () => Promise.resolve(),
    async start() {
      const flags = ['--data', data, '--listen', '127.0.0.1:0', '--http', server.url.replace('http://', '')];
      const child = spawn(process.env.AURORA_TEST_BINARY ?? '', ['serve', ...flags], { env: { AURORA_PASSWORD: password } });
      const exited = once(child, 'exit');
      server.stop = async () => {
        child.kill();
        await exited;
      };
      let log = '';
      server.url = await new Promise((resolve, reject) => {
        child.stderr.on('data', (text) => {
          log += String(text);
          const url = /http:\/\/[\d.]+:\d+(?=\D)/.exec(log);
          if (url) resolve(url[0]);
        });
        exited.then(() => reject(new Error(`the server ended:\n${log}`)), reject);
      });
    },
  };
  onTestFinished(async () => {
    await server.stop();
    rmSync(data, { recursive: true });
  });
  await server.start();
  return server;
}
