export { bundleScript, installPeer } from './contestants.ts';
export { alternate, median, peakMemoryMb, quantile, timed } from './measure.ts';
export { ms, type Row, startReport, times } from './report.ts';
export { soak } from './soak.ts';
