import { cpSync } from 'node:fs';

cpSync('../../tools', 'dist/tools', { recursive: true });
