/** What runs with the repository's secrets, and what sets the agents' own rules. A file may also replace the folder. */
const PROTECTED = /^(?:\.agentic|\.github\/(?:workflows|actions))(?:\/|$)|^\.github$/i;

export const isProtected = (path: string): boolean => PROTECTED.test(path);
