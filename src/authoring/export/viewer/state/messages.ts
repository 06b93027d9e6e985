import { signal } from "libraries";

export interface Message {
  tone: "good" | "warning" | "bad";
  text: string;
  /** The identities of the findings that an edit caused. */
  broke?: string[];
}

/** What just happened. Good news fades, and the rest stays until it is closed or replaced. */
export const message = signal<Message | null>(null);
/** Something that the user must know once. It stays until it is closed. */
export const notice = signal<string | null>(null);

const FADE_MILLISECONDS = 5000;

export function say(tone: Message["tone"], text: string, broke?: string[]): void {
  const said = (message.value = { tone, text, broke });
  if (tone === "good") setTimeout(() => message.value === said && (message.value = null), FADE_MILLISECONDS);
}

/** The server's messages have no capital and no full stop. */
export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
