import * as z from 'zod';
import { type Label, labelKey } from '../../github/labels.ts';

/** Each label's Japanese name, English name, colour and description. */
const FAMILIES = {
  status: {
    todo: ['00.未着手', 'status: todo', 'd4d4d4', 'No work has begun'],
    design: ['01.設計中', 'status: design', 'c5def5', 'Being planned'],
    coding: ['02.実装中', 'status: coding', '1d76db', 'Being implemented'],
    review: ['03.レビュー中', 'status: review', '5319e7', 'Waiting for code review'],
    testing: ['04.テスト中', 'status: testing', 'd876e3', 'Being tested'],
    done: ['05.完了', 'status: done', '0e8a16', 'Merged'],
  },
  priority: {
    P0: ['➡️P0-緊急', 'priority: P0', 'b60205', 'At once: the service is down'],
    P1: ['➡️P1-高', 'priority: P1', 'd93f0b', 'Within a day: a major feature is badly limited'],
    P2: ['➡️P2-中', 'priority: P2', 'fbca04', 'Within a week: some features are limited'],
    P3: ['➡️P3-低', 'priority: P3', 'c2e0c6', 'As planned: an improvement'],
  },
  impact: {
    Critical: ['🔴Critical', 'impact: critical', 'b60205', 'All users, or the service is down'],
    High: ['🟡High', 'impact: high', 'fbca04', 'A main feature, or performance'],
    Medium: ['🟢Medium', 'impact: medium', '0e8a16', 'Some features, with a way around it'],
    Low: ['⚪️Low', 'impact: low', 'ededed', 'Minor, or cosmetic'],
  },
} as const;

type Families = typeof FAMILIES;
export type Status = keyof Families['status'];
export type Priority = keyof Families['priority'];
export type Impact = keyof Families['impact'];
export type LabelSet = { [Family in keyof Families]: Record<keyof Families[Family], Label> };

export const PRIORITIES = Object.keys(FAMILIES.priority) as [Priority];
export const IMPACTS = Object.keys(FAMILIES.impact) as [Impact];

/** `P1-高`: a priority in results, whatever its label is called. */
export const priorityName = (priority: Priority): string => FAMILIES.priority[priority][0].replace(/^[^P]+/, '');

export function meanings(family: 'priority' | 'impact'): string {
  return Object.entries(FAMILIES[family])
    .map(([key, [, , , description]]) => `${key}: ${description}.`)
    .join(' ');
}

type Names = Record<string, string | undefined>;
type LabelsConfig = { set: 'ja' | 'en' } & { [Family in keyof Families]?: Names | undefined };

export function labelSet(config: LabelsConfig): LabelSet {
  const family = (name: keyof Families): Record<string, Label> =>
    Object.fromEntries(
      Object.entries(FAMILIES[name]).map(([key, [ja, en, color, description]]) => [
        key,
        { name: config[name]?.[key] ?? { ja, en }[config.set], color, description },
      ]),
    );
  return { status: family('status'), priority: family('priority'), impact: family('impact') } as LabelSet;
}

function namesSchema(family: keyof Families): z.ZodOptional<z.ZodType<Names>> {
  const name = z.string().trim().min(1).max(50).optional();
  const shape = Object.fromEntries(Object.keys(FAMILIES[family]).map((key) => [key, name]));
  return z.strictObject(shape).optional().describe(`Your own names for ${family} labels.`);
}

function hasDistinctNames(config: LabelsConfig): boolean {
  const labels = Object.values(labelSet(config)).flatMap((family) => Object.values<Label>(family));
  return new Set(labels.map(({ name }) => labelKey(name))).size === labels.length;
}

export const labelsSchema = z
  .strictObject({
    set: z.enum(['ja', 'en']).default('ja').describe('The Japanese or the English names.'),
    status: namesSchema('status'),
    priority: namesSchema('priority'),
    impact: namesSchema('impact'),
  })
  .refine(hasDistinctNames, 'Give each label a name of its own');
