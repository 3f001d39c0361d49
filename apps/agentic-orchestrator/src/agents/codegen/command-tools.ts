import * as z from 'zod';
import type { Confinement } from '../../confinement/index.ts';
import { type CodingTool, codingTool } from './toolbox.ts';

export function commandTools(
  confinement: Confinement,
  install: () => Promise<string>,
  signal: AbortSignal,
): CodingTool[] {
  return [
    codingTool({
      name: 'run',
      description:
        'Runs a shell command in the root of the repository, with no network. Use it for checks, and to list, move ' +
        'or delete files. git can only read, as in "git diff HEAD". Long output is cut to its ends and its errors.',
      input: z.object({ command: z.string().min(1), timeout_seconds: z.int().min(1).max(1800).default(300) }),
      async use({ command, timeout_seconds: seconds }) {
        const { code, timedOut, output } = await confinement.run(command, { signal, timeoutMs: seconds * 1000 });
        return `${timedOut ? `Stopped after ${seconds} s.` : `Exit ${code ?? 'by a signal'}.`}\n${output}`;
      },
    }),
    codingTool({
      name: 'install',
      description: 'Installs the dependencies again, and updates the lockfile. Use it after you edit a manifest.',
      input: z.object({}),
      use: install,
    }),
  ];
}
