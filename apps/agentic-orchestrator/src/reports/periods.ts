export const PERIOD_HOURS = { '6h': 6, '24h': 24, '7d': 7 * 24, '30d': 30 * 24 };
export type Period = keyof typeof PERIOD_HOURS;
export const PERIODS = Object.keys(PERIOD_HOURS) as [Period, ...Period[]];
export const DEFAULT_PERIOD: Period = '24h';
