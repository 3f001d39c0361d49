import type { JSX } from 'preact';
import type { Activity } from '../../src/ui/wire.ts';
import { overview, person, trouble } from '../state/live.ts';
import { DIRECT, linkTo, route, showMessages } from '../state/route.ts';
import { unseen } from '../state/unseen.ts';
import { Avatar, Icon, IconButton, type IconName } from './icons.tsx';
import { SearchBox } from './search.tsx';
import { ago } from './time.ts';

function Age({ time }: { time: string }): JSX.Element {
  return <time dateTime={time}>{ago(time)}</time>;
}

function Place(props: { place: string; title: string; icon: IconName; of: Activity; online?: number }): JSX.Element {
  const { place, title, icon, of, online = 0 } = props;
  const { count = 0, personal = false } = unseen.value.get(place) ?? {};
  const current = route.value.place === place && route.value.query === undefined;
  return (
    <li>
      <a class="place" href={linkTo({ place })} aria-current={current ? 'page' : undefined} onClick={showMessages}>
        <Icon name={icon} />
        <span class="title">
          <b>{title}</b>
          {icon === 'lock' && <span class="unseen">, invite-only</span>}
          {online > 0 && (
            <span class="online" title={`${online} online`}>
              {online}
              <span class="unseen"> online</span>
            </span>
          )}
        </span>
        {of.newest && <Age time={of.newest.timestamp} />}
        <span class="preview">{of.newest ? `${of.newest.agentName}: ${of.newest.message}` : 'No messages'}</span>
        {count > 0 && (
          <span class={personal ? 'badge personal' : 'badge'}>
            {count > 99 ? '99+' : count}
            <span class="unseen">{personal ? ' new, some for you' : ' new'}</span>
          </span>
        )}
      </a>
    </li>
  );
}

export function Sidebar(): JSX.Element {
  const { rooms = [], direct = { count: 0 } } = overview.value ?? {};
  return (
    <nav class="sidebar" aria-label="Rooms" data-pane="rooms" tabIndex={-1}>
      <div class="bar">
        <img src="icon.svg" alt="" width={22} height={22} />
        <b>agent-comms</b>
        <IconButton icon="close" label="Back to the messages" class="when-narrow" onClick={showMessages} />
      </div>
      <SearchBox />
      <div class="places">
        <ul>
          <Place place={DIRECT} title="Direct messages" icon="at" of={direct} />
        </ul>
        <h2 class="caption">Rooms</h2>
        <ul>
          {rooms.map((room) => {
            const { name, inviteOnly, online } = room;
            return (
              <Place
                key={name}
                place={name}
                title={name}
                icon={inviteOnly ? 'lock' : 'hash'}
                of={room}
                online={online}
              />
            );
          })}
        </ul>
      </div>
      <div class="self">
        <Avatar name={person.value} />
        <b>{person.value}</b>
        <span class={trouble.value ? 'state' : 'state online'}>{trouble.value ? 'Offline' : 'Live'}</span>
      </div>
    </nav>
  );
}
