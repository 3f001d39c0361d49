import { readMarker } from '../../src/github/markers.ts';
import { setUp } from '../stage/for-tests.ts';
import { opinion, type Parts } from '../stage/script.ts';
import { type Stage, type StageOptions, tinyProject } from '../stage/stage.ts';

export const LABEL = '🚨エスカレーション';
const roles = {
  pm: '@pm',
  techLead: 'lead',
  productOwner: ['@owner', '@LEAD'],
  security: '@example/security',
  maintainer: '@maintainer',
};

export function withTeam(parts: Parts, config: object = {}, options: StageOptions = {}) {
  return setUp({ parts, files: tinyProject({ escalation: { roles }, ...config }), ...options });
}

export function escalationsOn({ github }: Stage, number = 1) {
  return github.thread(number).comments.flatMap(({ body }) => {
    const found = readMarker(body);
    return found?.kind === 'escalation' ? [{ ...found.data, body, mentions: body.match(/@[\w/-]+/g) ?? [] }] : [];
  });
}

export const isEscalation = ({ operation, args }) =>
  operation === 'issues.createComment' && args.body.includes('v1 escalation');

export const finding = (fields: object = {}) =>
  opinion({
    findings: [
      { severity: 'error', category: 'correctness', file: 'discount.txt', line: 2, message: 'Off by one.', ...fields },
    ],
  });
