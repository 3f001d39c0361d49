import { writeFileSync } from 'node:fs';
import { definitionJsonSchema } from '@troika-mcp/core/mtdf';

writeFileSync('../../tools/mtdf.schema.json', `${JSON.stringify(definitionJsonSchema(), null, 2)}\n`);
