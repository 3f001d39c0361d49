import type { JSX } from 'preact';

const PATHS = {
  at: 'M10.5 8a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0v1a1.75 1.75 0 0 0 3.5 0V8a6 6 0 1 0-2.4 4.8',
  close: 'M4 4l8 8M12 4l-8 8',
  down: 'M8 3v10M4 9l4 4 4-4',
  hash: 'M6.5 2.5l-1.5 11M11 2.5l-1.5 11M3 6h10.5M2.5 10H13',
  lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
  menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  reply: 'M6 3.5L2.5 7 6 10.5M2.5 7H9a4.5 4.5 0 0 1 4.5 4.5v1',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0zM10.5 10.5l3 3',
  send: 'M8 13V3M4 7l4-4 4 4',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: IconName; label: string; class?: string; onClick(): void }): JSX.Element {
  const { icon, label, onClick } = props;
  return (
    <button type="button" class={`icon-button ${props.class ?? ''}`} aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

/** A name has the same colour everywhere, and in every run. */
export function tint(name: string): { '--hue': number } {
  const hash = [...name].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 16_777_619), 2_166_136_261);
  return { '--hue': (hash >>> 0) % 360 };
}

export function Avatar({ name }: { name: string }): JSX.Element {
  const [first = name, second = ''] = name.split(/[-_]+/).filter(Boolean);
  return (
    <span class="avatar" style={tint(name)} aria-hidden="true">
      {first.charAt(0).toUpperCase() + (second.charAt(0).toUpperCase() || first.charAt(1))}
    </span>
  );
}
