import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mentionsIn } from '../../src/messages/mentions.ts';

test.each([
  ['@bob', ['bob']],
  ['@bob、お願い', ['bob']],
  ['こんにちは@bobさん', ['bob']],
  ['(@a, @b-2): ask @a or @c_d.', ['a', 'b-2', 'c_d']],
  ['@a/@b', ['a', 'b']],
  ['done.@bob', ['bob']],
  ['x@example.com', []],
  ['josé@localhost', []],
  ['x+@example.com', []],
  ['npm i @types/node vitest@latest', []],
  [`@${'a'.repeat(51)}`, []],
  ['@ bob', []],
])('%s mentions %j', (text, names) => expect(mentionsIn(text)).toEqual(names));

test('a name between spaces is found in any text, and an address never is', () => {
  const name = fc.stringMatching(/^[\w-]{1,50}$/);
  const text = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(text, name, text, fc.emailAddress(), (before, agent, after, address) => {
      expect(mentionsIn(`${before} @${agent} ${after}`)).toContain(agent);
      if (/\w@/.test(address)) expect(mentionsIn(address)).toEqual([]);
    }),
    { seed: 1 },
  );
});
