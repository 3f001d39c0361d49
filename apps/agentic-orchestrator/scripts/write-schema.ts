import { writeFileSync } from 'node:fs';
import { configJsonSchema } from '../src/settings/config.ts';

writeFileSync(new URL('../config.schema.json', import.meta.url), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
