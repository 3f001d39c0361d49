import { join } from 'node:path';
import { leavesOf, readDefinition } from '@troika-mcp/core/mtdf';
import { repositoryRoot, tempFolder } from '@troika-mcp/testkit';
import { expect, test } from 'vitest';
import { copyFromCatalogue } from '../../src/add/from-catalogue.ts';
import { layOut } from '../../src/add/layout.ts';
import { Catalogue } from '../../src/definitions/catalogue.ts';

const shipped = new Catalogue(join(repositoryRoot, 'tools'));
const copy = (name: string, catalogue: Catalogue) =>
  readDefinition('copy.json', Buffer.from(layOut(copyFromCatalogue(name, catalogue).definition)));
const essence = ({ definition, location, optIn, ...rest }) => rest;

test.each(shipped.entries.map(({ definition }) => [definition.name, definition]))(
  'a copy of %s has the same tools',
  (name, definition) => {
    const offered = leavesOf(definition).filter((leaf) => definition.opt_in || !leaf.optIn);
    expect(copy(name, shipped).leaves.map(essence)).toEqual(offered.map(essence));
  },
);

test('a tool that waited for --enable stays off in the copy', () => {
  const subcommand = [
    { name: 'script', description: '' },
    { name: 'eval', description: '', opt_in: true },
  ];
  const catalogue = new Catalogue(tempFolder({ 'p.json': { name: 'p', description: '', command: 'p', subcommand } }));
  expect(copy('p', catalogue).leaves.map((leaf) => leaf.name)).toEqual(['p_script']);
  expect(copyFromCatalogue('p', catalogue).notes.join()).toContain('eval');
});
