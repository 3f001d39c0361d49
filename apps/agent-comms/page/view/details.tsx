import type { JSX } from 'preact';
import type { Claim, OpenRoom, RoomUser } from '../../src/ui/wire.ts';
import { company, person } from '../state/live.ts';
import { DIRECT, linkTo, showMessages } from '../state/route.ts';
import { Avatar, IconButton, tint } from './icons.tsx';
import { fullTime, timeLeft } from './time.ts';

function Member({ name, status, waiting, profile }: RoomUser): JSX.Element {
  const state = waiting ? 'waiting' : status;
  const isMe = name === person.value;
  const link = isMe ? {} : { href: linkTo({ place: DIRECT, to: name }), title: `Write to ${name}` };
  return (
    <li>
      <a class={isMe ? 'member' : `member ${state}`} {...link}>
        <Avatar name={name} />
        <span class="who">
          <b>{name}</b>
          <small>{profile?.role ?? profile?.description}</small>
        </span>
        {isMe ? <small>you</small> : <span class={`state ${state}`}>{state}</span>}
      </a>
    </li>
  );
}

function Lease({ resource, agentName, expiresAt, note }: Claim): JSX.Element {
  return (
    <li class="claim">
      <code>{resource}</code>
      {note && <small>{note}</small>}
      <span class="holder">
        <b style={tint(agentName)}>{agentName}</b>
        <time dateTime={expiresAt} title={`Until ${fullTime(expiresAt)}`}>
          {timeLeft(expiresAt)}
        </time>
      </span>
    </li>
  );
}

function Sections({ users, claims }: OpenRoom): JSX.Element {
  const isAway = (user: RoomUser): number => Number(user.status === 'offline');
  const members = users.toSorted((a, b) => isAway(a) - isAway(b));
  const online = members.filter((user) => !isAway(user));
  return (
    <div class="sections">
      <h3 class="caption">
        Members <span>{online.length} online</span>
      </h3>
      {online.length > 0 && online.every((user) => user.waiting) && (
        <p class="notice">Everyone online is waiting for a message.</p>
      )}
      {members.length === 0 && <p class="none">Nobody has entered.</p>}
      <ul>
        {members.map((user) => (
          <Member key={user.name} {...user} />
        ))}
      </ul>
      <h3 class="caption">
        Claims <span>{claims.length || ''}</span>
      </h3>
      {claims.length === 0 && <p class="none">Nothing is claimed.</p>}
      <ul>
        {claims.map((claim) => (
          <Lease key={claim.resource} {...claim} />
        ))}
      </ul>
    </div>
  );
}

export function Details(): JSX.Element {
  return (
    <aside class="details" aria-label="Members and claims" data-pane="details" tabIndex={-1}>
      <div class="bar">
        <h2>In this room</h2>
        <IconButton icon="close" label="Back to the messages" class="when-medium" onClick={showMessages} />
      </div>
      {company.value && <Sections {...company.value} />}
    </aside>
  );
}
