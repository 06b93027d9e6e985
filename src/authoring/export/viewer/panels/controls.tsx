// The parts that panels are made of. Preact writes strings as text, so a name from a map is never read as markup.
import { useLayoutEffect, type ComponentChildren, type Signal } from "libraries";
import { flip } from "../state/display";
import { closePanel, type Command } from "../tools/commands";
import { run } from "../tools/keyboard";
import { useField } from "./hooks";

/** The most rows in one list. Search reaches the rest. */
const MAX_ROWS = 300;
const KEY_NAMES: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Delete: "Del",
};
const CONTROL_KEY = navigator.userAgent.includes("Mac OS") ? "⌘" : "Ctrl+";

export const showKey = (key: string): string => KEY_NAMES[key] ?? key.replace("Ctrl+", CONTROL_KEY);

export function Close({ what, onClick }: { what: string; onClick(): void }) {
  return (
    <button type="button" class="close" aria-label={`Close ${what}`} title="Close" onClick={onClick}>
      ×
    </button>
  );
}

export function Panel({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <article id="details" class="card">
      <header>
        <h3>{title}</h3>
        <Close what="the panel" onClick={closePanel} />
      </header>
      {children}
    </article>
  );
}

export function Entry(props: { title: string; detail?: string | null; colour?: string; onClick(): void }) {
  return (
    <button type="button" class="entry" style={{ "--swatch": props.colour }} onClick={props.onClick}>
      {props.title}
      {props.detail && <small>{props.detail}</small>}
    </button>
  );
}

/** It is left out, with its heading, if there are no items. */
export function List<Item>(props: {
  title?: string;
  id?: string;
  items: Item[];
  row(item: Item, index: number): ComponentChildren;
}) {
  const { title, id, items, row } = props;
  if (!items.length) return null;
  return (
    <div class="list" id={id}>
      {title && <h2>{title}</h2>}
      {items.slice(0, MAX_ROWS).map(row)}
      {items.length > MAX_ROWS && <p>and {items.length - MAX_ROWS} more</p>}
    </div>
  );
}

/** A button for a command, with its key. */
export function Action({ command, label }: { command: Command; label?: string }) {
  return (
    <button type="button" class="action" disabled={command.isReady?.() === false} onClick={() => run(command)}>
      {label ?? command.title} <kbd>{showKey(command.keys[0])}</kbd>
    </button>
  );
}

/** The button that Enter presses. */
export function Primary({ label, disabled, onClick }: { label: string; disabled?: boolean; onClick(): void }) {
  return (
    <button type="button" class="action primary" disabled={disabled} onClick={onClick}>
      {label} <kbd>Enter</kbd>
    </button>
  );
}

/** `checked` is undefined where the selected nodes differ. */
export function Tick(props: {
  label: ComponentChildren;
  checked?: boolean;
  colour?: string;
  onChange(checked: boolean): void;
}) {
  const { label, checked, colour, onChange } = props;
  return (
    <label class="tick" style={{ "--swatch": colour }}>
      <input
        type="checkbox"
        checked={checked ?? false}
        indeterminate={checked === undefined}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />{" "}
      {label}
    </label>
  );
}

export const Toggle = ({ label, flag }: { label: string; flag: Signal<boolean> }) => (
  <Tick label={label} checked={flag.value} onChange={() => flip(flag)} />
);

interface FieldProps {
  label: string;
  /** Undefined where the selected nodes differ. */
  value: string | number | undefined;
  placeholder?: string;
  isNumber?: boolean;
  suggestions?: string[];
  /** If it gives false, the old value comes back. */
  onChange(text: string): unknown;
}

/** Enter or leaving the field takes what was typed, and Escape drops it. */
export function Field({ label, value, placeholder, isNumber, suggestions, onChange }: FieldProps) {
  const shown = String(value ?? "");
  const reset = () => input.current && (input.current.value = shown);
  // Only a new value replaces the text, so a scene that arrives meanwhile leaves the typing alone.
  useLayoutEffect(() => void reset(), [shown]);
  // It selects the text, so its effect must run after that one.
  const input = useField(label);
  const take = async (text: string) => {
    if (text !== shown && ((isNumber && text === "" && !placeholder) || (await onChange(text)) === false)) reset();
  };
  return (
    <label class="field">
      <span>{label}</span>
      <input
        ref={input}
        type={isNumber ? "number" : "text"}
        step="any"
        list={suggestions && `${label}-suggestions`}
        placeholder={placeholder ?? (value === undefined ? "mixed" : "")}
        spellcheck={false}
        onChange={(event) => take(event.currentTarget.value.trim())}
        onKeyDown={(event) => {
          if (event.key === "Escape") reset();
          if (event.key === "Enter") event.currentTarget.blur();
        }}
      />
      {suggestions && (
        <datalist id={`${label}-suggestions`}>
          {suggestions.map((text) => (
            <option value={text} />
          ))}
        </datalist>
      )}
    </label>
  );
}

export function Choice(props: {
  label: string;
  value: string;
  options: [string, string][];
  onChange(value: string): void;
}) {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select
        aria-label={props.label}
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value)}
      >
        {props.options.map(([value, text]) => (
          <option value={value}>{text}</option>
        ))}
      </select>
    </label>
  );
}

/** The items of a list that the user typed with commas. */
export const splitList = (text: string): string[] => text.split(",").flatMap((item) => item.trim() || []);
