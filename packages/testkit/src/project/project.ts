import { execFileSync } from 'node:child_process';
import { type Files, tempFolder, writeFiles } from '../folders.ts';
import { GIT_ENV, identity } from '../github/bare-repository.ts';
import { projectFiles } from './files.ts';
import { SETUP_SCRIPT } from './tools.ts';

export interface Project {
  folder: string;
  /** Runs git in the folder, and gives its trimmed output. */
  git(...args: string[]): string;
  /** Writes the files, commits everything, and gives the commit's id. */
  commit(files: Files, message?: string): string;
}

/** A repository with one commit on `main`, and its tools installed. `files` are added to the shop's, or replace them. */
export function createProject(files: Files = {}): Project {
  const folder = tempFolder();
  const options = { cwd: folder, env: { ...GIT_ENV, ...identity('developer') }, stdio: 'pipe' } as const;
  const git = (...args: string[]): string => execFileSync('git', args, options).toString().trim();
  const commit = (written: Files, message = 'Change files'): string => {
    writeFiles(folder, written);
    git('add', '--all');
    git('commit', '--message', message);
    return git('rev-parse', 'HEAD');
  };
  git('init', '--initial-branch=main');
  commit({ ...projectFiles(), ...files }, 'Start the project');
  execFileSync('sh', [SETUP_SCRIPT], options);
  return { folder, git, commit };
}
