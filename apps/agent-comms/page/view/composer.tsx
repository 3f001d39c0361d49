import { useSignal } from '@preact/signals';
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Destination, Draft } from '../state/draft.ts';
import { company, person } from '../state/live.ts';
import { Icon } from './icons.tsx';

const BEGUN_MENTION = /(?<!\w)@([\w-]*)$/;
const MOST_SUGGESTIONS = 5;

interface Props {
  draft: Draft;
  destination: Destination;
  label: string;
  focused?: boolean;
  onSent(): void;
  children?: ComponentChildren;
}

/** Safari ends the composition before it reports the key that confirmed it, and marks that key with 229. */
export const belongsToIme = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229;

function namesStarting(begun: string): string[] {
  const names = company.value ? [...company.value.users.map((user) => user.name), 'all'] : [];
  const fitting = names.filter((name) => name !== person.value && name.toLowerCase().startsWith(begun.toLowerCase()));
  return fitting.slice(0, MOST_SUGGESTIONS);
}

export function Composer({ draft, destination, label, focused, onSent, children }: Props): JSX.Element {
  const box = useRef<HTMLTextAreaElement>(null);
  const caret = useSignal<number | undefined>(undefined);
  const text = draft.text.value;
  const begun = caret.value === undefined ? undefined : BEGUN_MENTION.exec(text.slice(0, caret.value))?.[1];
  const suggestions = begun === undefined ? [] : namesStarting(begun);
  useLayoutEffect(() => {
    if (focused) box.current?.focus();
  }, [focused]);

  const followCaret = (): void => {
    caret.value = box.current?.selectionStart;
  };
  const read = (): void => {
    draft.edit(box.current?.value ?? '');
    followCaret();
  };
  const complete = (name: string): void => {
    const end = caret.value ?? 0;
    box.current?.setRangeText(`${name} `, end - (begun?.length ?? 0), end, 'end');
    box.current?.focus();
    read();
  };
  const keyPressed = (event: KeyboardEvent): void => {
    if (belongsToIme(event) || event.shiftKey) return;
    if (event.key === 'Enter') box.current?.form?.requestSubmit();
    else if (event.key === 'Tab' && suggestions[0]) complete(suggestions[0]);
    else return;
    event.preventDefault();
  };
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (await draft.send(destination)) onSent();
  };

  return (
    <form class="composer" onSubmit={submit}>
      <div class="suggestions" aria-live="polite">
        {suggestions.map((name, index) => (
          <button key={name} type="button" tabIndex={-1} onClick={() => complete(name)}>
            @{name} {index === 0 && <kbd>Tab</kbd>}
          </button>
        ))}
      </div>
      {draft.problem.value && (
        <p class="problem" role="alert">
          {draft.problem.value}
        </p>
      )}
      <div class="field">
        {children}
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          aria-label={label}
          placeholder={label}
          value={text}
          onInput={read}
          onKeyUp={followCaret}
          onClick={followCaret}
          onKeyDown={keyPressed}
        />
        <button type="submit" class="send" aria-label="Send" title="Send (Enter)" disabled={text.trim() === ''}>
          <Icon name="send" />
        </button>
      </div>
    </form>
  );
}
