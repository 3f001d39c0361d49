/** Something that an agent has yet to fetch. */
export interface News {
  /** What it is about, such as one agent's messages. */
  topic: string;
  /** Grows with each arrival. A hook speaks only if it has grown since the topic was last told. */
  newest: number;
  /** Fixed words and counts. A client may show them with the user's authority, so nobody else's words belong here. */
  text: string;
}

/** Asked each time that a hook runs. It must mark nothing as delivered. */
export type NewsSource = () => News[] | Promise<News[]>;

/** What this process has to tell, and to whom. */
export interface Newsroom {
  sources: ReadonlySet<NewsSource>;
  /** Those that have called a tool here. Empty if the client does not say. */
  conversations: ReadonlySet<string>;
  workspace: string | undefined;
}

const sources = new Set<NewsSource>();
const conversations = new Set<string>();
let startListening: (() => void) | undefined;

/** Lets the client's hooks ask this process for news, from the moment that it has a source of any. */
export function answerHooks(workspace: string | undefined): void {
  startListening = () => {
    startListening = undefined;
    import('./listener.ts')
      .then(({ listen }) => listen({ sources, conversations, workspace }))
      .catch((error) => console.error(`Hooks will not hear from this server: ${error}`));
  };
}

/** Takes a call's `_meta`. Codex runs the servers of all its terminals from one process, and names the caller there. */
export function noteConversation(meta: unknown): void {
  const thread = (meta as { threadId?: unknown } | null | undefined)?.threadId;
  if (typeof thread === 'string') conversations.add(thread);
}

/** Returns the function that takes the source away again. */
export function addNewsSource(source: NewsSource): () => void {
  sources.add(source);
  startListening?.();
  return () => void sources.delete(source);
}
