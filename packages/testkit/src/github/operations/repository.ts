import { basename } from 'node:path';
import type { Operations } from '../operation.ts';
import type { Role } from '../records.ts';
import { found, Refusal } from '../refusal.ts';
import type { Repository } from '../repository.ts';

/** `permission` knows only the older, coarser roles. */
const COARSE_ROLES: Partial<Record<Role, Role>> = { maintain: 'write', triage: 'read' };

function permissions(repo: Repository, login: string): Record<string, boolean> {
  const can = (least: Role): boolean => repo.can(login, least);
  return { admin: can('admin'), maintain: can('maintain'), push: can('write'), triage: can('triage'), pull: true };
}

export const repositoryOperations = {
  'users.getAuthenticated': ({ user }) => {
    if (user.type === 'Bot') throw new Refusal(403, 'Resource not accessible by integration');
    return user;
  },

  'repos.get': ({ repo, user }) => ({
    id: 1,
    name: basename(repo.fullName),
    full_name: repo.fullName,
    owner: { login: repo.owner, id: 1, type: 'Organization' },
    private: repo.settings.private,
    visibility: repo.settings.private ? 'private' : 'public',
    fork: false,
    archived: false,
    has_issues: true,
    default_branch: repo.defaultBranch,
    html_url: repo.htmlUrl,
    clone_url: `${repo.htmlUrl}.git`,
    // An installation token is told that it may do nothing, whatever it may do.
    permissions: { ...permissions(repo, user.type === 'Bot' ? '' : user.login), pull: user.type !== 'Bot' },
  }),

  'repos.getCollaboratorPermissionLevel': ({ repo, user, args: { username } }) => {
    repo.require(user, 'write');
    const own = found(username.endsWith('[bot]') ? 'none' : repo.role(username), `${username} is not a user`);
    const role = own === 'none' && !repo.settings.private ? 'read' : own;
    const account = { ...repo.user(username), permissions: permissions(repo, username) };
    return { permission: COARSE_ROLES[role] ?? role, role_name: role, user: account };
  },

  'repos.checkCollaborator': ({ repo, args }) => {
    if (!repo.can(args.username, 'read')) throw new Refusal(404, 'Not Found');
  },

  'repos.getBranch': ({ repo, args }) => ({
    name: args.branch,
    commit: { sha: found(repo.git.branches().get(args.branch), 'Branch not found') },
    protected: false,
  }),

  'git.getRef': ({ repo, args }) => ({
    ref: `refs/${args.ref}`,
    object: { type: 'commit', sha: found(repo.git.sha(`refs/${args.ref}`)) },
  }),

  'repos.getContent': ({ repo, args: { path, ref = repo.defaultBranch } }) => {
    const bytes = found(repo.git.read(ref, path));
    const content = bytes.toString('base64').replace(/.{1,60}/g, '$&\n');
    const sha = repo.git.run(['rev-parse', `${ref}:${path}`]);
    return { type: 'file', name: basename(path), path, sha, size: bytes.length, encoding: 'base64', content };
  },
} satisfies Operations;
