// What the page has to say about the server, the files and the last edit.
import { useState, type ComponentChildren } from "libraries";
import { loaded } from "../scene/current";
import { counted } from "../scene/units";
import { connection, status } from "../server/connection";
import { identityOf } from "../state/selection";
import { message, notice, type Message } from "../state/messages";
import { GENERAL } from "../tools/commands";
import { Action, Close, List } from "./controls";
import { FindingRow } from "./sidebar";

const MAX_BROKEN = 3;

export function Note(props: {
  id: string;
  tone: Message["tone"];
  text: string;
  onClose?(): void;
  children?: ComponentChildren;
}) {
  return (
    <div id={props.id} class={`card note ${props.tone}`} role={props.tone === "good" ? "status" : "alert"}>
      <header>
        <div>{props.text}</div>
        {props.onClose && <Close what="the message" onClick={props.onClose} />}
      </header>
      {props.children}
    </div>
  );
}

function Connection() {
  if (connection.value === "lost")
    return (
      <Note
        id="connection"
        tone="bad"
        text="The server does not answer. Trying to reconnect… If it has stopped, run `nodegraph view --watch` again."
      />
    );
  if (connection.value === "refused")
    return (
      <Note
        id="connection"
        tone="bad"
        text="The server does not know this page, so the page can neither edit nor update. Open the address that `nodegraph view --watch` printed."
      />
    );
  return null;
}

function Errors() {
  const [closed, setClosed] = useState("");
  const lines = (status.value?.errors ?? [])
    .filter(({ severity }) => severity === "error")
    .map(({ file, line, message, help }) => `${file}:${line ?? 1}: ${message}${help ? ` (${help})` : ""}`);
  const id = `${status.value?.generation} ${lines}`;
  if (!lines.length || closed === id) return null;
  const text = `The map has errors.${loaded.value ? " This is the last good graph, and it cannot be edited until they are mended." : ""}`;
  return (
    <Note id="errors" tone="bad" text={text} onClose={loaded.value ? () => setClosed(id) : undefined}>
      {lines.map((line) => (
        <code>{line}</code>
      ))}
    </Note>
  );
}

/** The findings that an edit caused, for as long as the map has them. */
function Broken({ identities }: { identities: string[] }) {
  const findings = (loaded.value?.findings ?? []).filter((finding) => identities.includes(identityOf(finding)));
  return (
    <>
      <List items={findings.slice(0, MAX_BROKEN)} row={FindingRow} />
      {findings.length > MAX_BROKEN && <p>and {counted(findings.length - MAX_BROKEN, "more finding")}</p>}
      <Action command={GENERAL.undo} />
    </>
  );
}

export function Messages() {
  const said = message.value;
  return (
    <div id="messages">
      <Connection />
      <Errors />
      {notice.value && <Note id="notice" tone="warning" text={notice.value} onClose={() => (notice.value = null)} />}
      {said && (
        <Note id="message" tone={said.tone} text={said.text} onClose={() => (message.value = null)}>
          {said.broke?.length ? <Broken identities={said.broke} /> : null}
        </Note>
      )}
    </div>
  );
}
