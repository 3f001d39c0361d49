// Records are kept in the shape that the API sends, so a test reads the same fields as the product.

export type Role = 'admin' | 'maintain' | 'write' | 'triage' | 'read' | 'none';

export interface User {
  login: string;
  id: number;
  type: 'User' | 'Bot';
}

export interface Stamped {
  id: number;
  node_id: string;
  created_at: string;
  updated_at: string;
}

export interface Authored extends Stamped {
  /** Null once the account is deleted. */
  user: User | null;
  author_association: string;
  html_url: string;
}

export interface Label {
  id: number;
  name: string;
  color: string;
  description: string | null;
}

export interface Issue extends Authored {
  number: number;
  title: string;
  body: string | null;
  state: 'open' | 'closed';
  closed_at: string | null;
  labels: Label[];
  assignees: User[];
  comments: number;
  pull_request?: { html_url: string };
}

export interface Comment extends Authored {
  issue_url: string;
  body: string;
}

export interface IssueEvent {
  id: number;
  event: string;
  actor: User;
  created_at: string;
  label?: { name: string; color: string };
}

export interface Branch {
  ref: string;
  sha: string;
  label: string;
  repo: { id: number; full_name: string; clone_url: string; fork: boolean };
}

/** What a pull request has beyond its issue. */
export interface PullDetails {
  head: Branch;
  base: Branch;
  draft: boolean;
  merged_at: string | null;
  merge_commit_sha: string | null;
  requested_reviewers: User[];
  requested_teams: { slug: string }[];
}

export type Pull = Omit<Issue, 'comments' | 'pull_request'> & PullDetails;

export interface Review extends Omit<Authored, 'created_at' | 'updated_at'> {
  body: string;
  state: 'APPROVED' | 'CHANGES_REQUESTED' | 'COMMENTED' | 'DISMISSED' | 'PENDING';
  commit_id: string;
  submitted_at?: string;
}

export interface ReviewComment extends Authored {
  pull_request_review_id: number;
  in_reply_to_id?: number;
  body: string;
  path: string;
  line?: number;
  original_line?: number;
  start_line?: number;
  side: string;
  diff_hunk: string;
  commit_id: string;
}

/** The issue or pull request of a number, with all that hangs from it. */
export interface Thread {
  issue: Issue;
  pull?: PullDetails;
  comments: Comment[];
  events: IssueEvent[];
  reviews: Review[];
  reviewComments: ReviewComment[];
}

export interface Status extends Stamped {
  state: string;
  description: string;
  creator: User;
}

export interface CommitStatus extends Status {
  context: string;
  target_url: string | null;
}

export interface DeploymentStatus extends Status {
  environment: string;
  environment_url: string;
  log_url: string;
}

export interface Deployment extends Stamped {
  sha: string;
  ref: string;
  task: string;
  environment: string;
  description: string | null;
  payload: unknown;
  creator: User;
  production_environment: boolean;
  transient_environment: boolean;
}

export interface WorkflowRun extends Stamped {
  path: string;
  display_title: string;
  event: 'workflow_dispatch';
  head_branch: string;
  head_sha: string;
  status: 'in_progress' | 'completed';
  conclusion: string | null;
  html_url: string;
  actor: User;
}

export interface Dispatch {
  run: WorkflowRun;
  inputs: Record<string, unknown>;
}
