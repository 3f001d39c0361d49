import { render } from 'preact';
import { stayCurrent } from './state/live.ts';
import { followAddress, showMessages } from './state/route.ts';
import { trackUnseen } from './state/unseen.ts';
import { App } from './view/app.tsx';

followAddress();
// The widths at which styles/layout.css changes the number of columns.
for (const width of ['42rem', '62rem']) matchMedia(`(width > ${width})`).addEventListener('change', showMessages);
trackUnseen();
render(<App />, document.body);
await stayCurrent();
