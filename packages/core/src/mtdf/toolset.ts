import type { DefinitionFile } from './definition-file.ts';
import type { Leaf } from './leaves.ts';
import { type Declared, SequenceLinker } from './sequence-linker.ts';

/** Tools by name. Every step of a sequence in it names another of its tools, and none leads back. */
export type Toolset = ReadonlyMap<string, Leaf>;

function withUniqueNames(files: readonly DefinitionFile[], reserved: readonly string[]): Map<string, Declared> {
  const declared = new Map<string, Declared>();
  for (const file of files) {
    for (const leaf of file.leaves) {
      const first = declared.get(leaf.name)?.file.path;
      if (first === undefined && !reserved.includes(leaf.name)) {
        declared.set(leaf.name, { leaf, file });
        continue;
      }
      const clash = first === undefined ? 'is built in' : `is defined in both ${first} and ${file.path}`;
      const cause = `The tool "${leaf.name}" ${clash}.`;
      file.report({ path: [...leaf.location, 'name'], cause, suggestion: 'Rename or remove this one.' });
    }
  }
  return declared;
}

/** Joins files into one set. Of two tools with one name the first serves; each fault is reported on its file. */
export function linkToolset(files: readonly DefinitionFile[], reserved: readonly string[] = []): Toolset {
  const declared = withUniqueNames(files, reserved);
  const linker = new SequenceLinker(declared);
  const toolset = new Map<string, Leaf>();
  for (const [name, tool] of declared) {
    const linked = linker.link(tool);
    if (linked) toolset.set(name, linked.leaf);
  }
  return toolset;
}
