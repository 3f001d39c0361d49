import type { ComponentChildren, JSX } from 'preact';
import { pane } from '../state/route.ts';
import { unseen } from '../state/unseen.ts';
import { Icon, IconButton, type IconName } from './icons.tsx';

/** The heading of the main column. In a narrow window it leads to the rooms. */
export function Bar({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): JSX.Element {
  const news = [...unseen.value.values()].some(({ count }) => count > 0);
  const showRooms = (): void => {
    pane.value = 'rooms';
  };
  return (
    <div class="bar">
      <IconButton
        icon="menu"
        label={news ? 'Rooms, with new messages' : 'Rooms'}
        class={news ? 'when-narrow news' : 'when-narrow'}
        onClick={showRooms}
      />
      <Icon name={icon} />
      <h1>{title}</h1>
      {children}
    </div>
  );
}
