// Part of every server's start. `init.ts` and the hook listener are loaded when they are needed.
export { addInitCommand, type InitOptions, type InitStep } from './command.ts';
export { findServerScript } from './find-server.ts';
export { addNewsSource, answerHooks, type News, noteConversation } from './hooks/news.ts';
