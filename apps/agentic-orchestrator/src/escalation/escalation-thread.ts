import { type Comment, createComment, listComments, markedBody } from '../github/comments.ts';
import { ignoring } from '../github/github.ts';
import { IssueLabels, type Label } from '../github/labels.ts';
import { type MarkerData, marked, marker } from '../github/markers.ts';
import { getPull } from '../github/pulls.ts';
import { reportError } from '../logs/report-error.ts';
import { failureOf } from '../run/failure.ts';
import type { Run } from '../run/run.ts';
import type { Config } from '../settings/config.ts';
import { variable } from '../settings/environment.ts';
import { handlesOf } from './roles.ts';
import { type Escalation, RULES, type Rule } from './rules.ts';
import { postToWebhook } from './webhook.ts';
import { commentText, type Message, webhookText } from './wording.ts';

const KIND = 'escalation';
const LABEL_NAMES = { ja: '🚨エスカレーション', en: 'escalated' };

type Posted = Comment & { marker: MarkerData };

interface Subject {
  issue: { number: number; title: string };
  labels: IssueLabels;
}

function labelOf({ escalation, labels }: Config): Label {
  return { name: escalation.label ?? LABEL_NAMES[labels.set], color: 'b60205', description: 'A person is needed' };
}

/**
 * The escalations on a run's issue or pull request. Their comments are the only record, so a machine with no journal
 * sends nothing twice. A comment's marker says `webhook: owed` until the webhook has taken its message.
 */
export class EscalationThread {
  readonly #run: Run;
  readonly #subject: Subject;
  readonly #number: number;
  readonly #webhook = variable('AGENTIC_WEBHOOK_URL');
  /** Comments, by id, whose message has had its turn in this call. */
  readonly #tried = new Set<number>();

  constructor(run: Run, subject: Subject) {
    this.#run = run;
    this.#subject = subject;
    this.#number = subject.issue.number;
  }

  /** A deployment may come upon the failure of another pull request's. */
  async ofPull(number: number = this.#number): Promise<EscalationThread> {
    if (number === this.#number) return this;
    const { github } = this.#run.session;
    // Its title is not worth losing the message for.
    const issue = await getPull(github, number).catch(() => ({ number, title: '' }));
    return new EscalationThread(this.#run, { issue, labels: new IssueLabels(github, { number, labels: [] }) });
  }

  async raise(escalation: Escalation): Promise<void> {
    const comment = await this.#comment(escalation).catch(async (error: unknown) => {
      if (escalation.isUrgent) await this.#send(escalation);
      throw error;
    });
    await this.#deliver(comment, escalation);
  }

  /** Sends what an earlier call could not. */
  async deliverOwed(): Promise<void> {
    for (const comment of this.#webhook ? await this.#posted() : []) {
      const { rule } = comment.marker;
      if (Object.hasOwn(RULES, String(rule))) await this.#deliver(comment, { rule: rule as Rule });
    }
  }

  async #comment(escalation: Escalation): Promise<Posted> {
    const { session, config } = this.#run;
    const { rule, subjects } = escalation;
    const findEarlier = async (): Promise<Posted | undefined> => {
      const ofRule = (await this.#posted()).filter((comment) => comment.marker.rule === rule);
      const covered = new Set(ofRule.flatMap((comment) => comment.marker.subjects));
      if (!subjects.every((subject) => covered.has(subject))) return undefined;
      return ofRule.findLast((comment) => [comment.marker.subjects].flat().includes(subjects[0]));
    };
    const earlier = await findEarlier();
    if (earlier) return earlier;

    // The label comes first: nothing is done again once the comment stands, so a person can take the label off.
    // A token that may not make labels can still comment.
    await this.#subject.labels.set([labelOf(config)]).catch(ignoring(403, 404, 422));
    const data = { rule, subjects, webhook: this.#webhook && 'owed' };
    const body = markedBody(KIND, data, commentText(escalation, this.#handles(rule, escalation.logins)));
    const comment = await createComment(session.github, this.#number, body, findEarlier);
    await this.#run.save(`escalation:${comment.id}`, { rule, url: comment.html_url });
    await this.#run.emit({ type: 'escalated', rule, url: comment.html_url });
    return { ...comment, marker: data };
  }

  async #posted(): Promise<Posted[]> {
    const { github, people } = this.#run.session;
    return marked(people, await listComments(github, this.#number), KIND);
  }

  #handles(rule: Rule, logins?: string[]): string[] {
    return handlesOf(RULES[rule].roles, this.#run.config.escalation.roles, logins);
  }

  async #deliver(comment: Posted, message: Message): Promise<void> {
    if (comment.marker.webhook !== 'owed' || this.#tried.has(comment.id)) return;
    this.#tried.add(comment.id);
    if (!(await this.#send(message, comment.html_url))) return;
    const paid = marker(KIND, { ...comment.marker, webhook: 'sent' });
    const edit = { comment_id: comment.id, body: String(comment.body).replace(/^.*/, () => paid) };
    await this.#run.session.github.request((api, repository) => api.issues.updateComment({ ...repository, ...edit }));
  }

  /** Whether the webhook took it. `url` is its comment's. */
  async #send(message: Message, url?: string): Promise<boolean> {
    if (!this.#webhook) return false;
    const { session } = this.#run;
    const { owner, repo } = session.target.repository;
    const place = { name: `${owner}/${repo}#${this.#number}`, title: this.#subject.issue.title, url };
    const text = webhookText(message, place, this.#handles(message.rule, message.logins));
    try {
      await postToWebhook(this.#webhook, text, session.signal);
      return true;
    } catch (error) {
      session.signal.throwIfAborted();
      const next = url ? ' The next run sends the escalation to it.' : '';
      await this.#run.emit({ type: 'log', level: 'warning', message: failureOf(error).message + next });
      await reportError(error, { issue: this.#number });
      return false;
    }
  }
}
