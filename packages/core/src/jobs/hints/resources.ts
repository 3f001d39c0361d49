import { statfs } from 'node:fs/promises';
import { freemem } from 'node:os';
import { formatBytes } from '../../process/index.ts';

const LOW_DISK_BYTES = 500e6;
const LOW_MEMORY_BYTES = 250e6;

export async function resourceHints(folder: string): Promise<(string | false)[]> {
  const disk = await statfs(folder).catch(() => undefined);
  const freeDisk = disk ? disk.bavail * disk.bsize : Number.POSITIVE_INFINITY;
  // macOS counts its file cache as used, so its figure is always low.
  const freeMemory = process.platform === 'darwin' ? Number.POSITIVE_INFINITY : freemem();
  return [
    freeDisk < LOW_DISK_BYTES && `Only ${formatBytes(freeDisk)} of disk space is free in ${folder}.`,
    freeMemory < LOW_MEMORY_BYTES && `Only ${formatBytes(freeMemory)} of memory is free; run fewer jobs at once.`,
  ];
}
