import { signal } from '@preact/signals';

export const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 1000);

const formatter = (options: Intl.DateTimeFormatOptions): ((time: string) => string) => {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (time) => format.format(new Date(time));
};

export const clockTime = formatter({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
export const day = formatter({ dateStyle: 'full' });
export const fullTime = formatter({ dateStyle: 'medium', timeStyle: 'medium' });

export const sameDay = (a: string, b: string): boolean => new Date(a).toDateString() === new Date(b).toDateString();

export function ago(time: string): string {
  const minutes = Math.floor((now.value - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes}m`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}

export function timeLeft(until: string): string {
  const seconds = Math.max(0, Math.floor((Date.parse(until) - now.value) / 1000));
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds} s left`;
  return minutes < 60 ? `${minutes} min left` : `${Math.floor(minutes / 60)} h ${minutes % 60} min left`;
}
