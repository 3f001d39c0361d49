import { writeFileSync } from 'node:fs';
import { definitionJsonSchema } from '@troika-mcp/core/mtdf';
import { referencePage } from './reference-page.ts';

writeFileSync('../../tools/mtdf.schema.json', `${JSON.stringify(definitionJsonSchema(), null, 2)}\n`);
writeFileSync('../../docs/reference/cli-runner.md', await referencePage());
