import type * as Protocol from "../protocol";
import { answerOffline, isOffline } from "./offline";

/** The server does not know this page's token. */
export class Refused extends Error {}
/** No answer came, so the request may or may not have been carried out. */
export class Unanswered extends Error {}

/** Paths are relative, because the page's own path is its token. */
export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw new Unanswered("the server did not answer");
  });
  if (response.status === 403) throw new Refused("the server does not know this page");
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
  return response;
}

function checked<Answer extends object>(answer: Answer | Protocol.Failure): Answer {
  if ("error" in answer) throw new Error(answer.error.message);
  return answer;
}

interface Exchanges {
  explain: [Protocol.ExplainRequest, Protocol.Explanation];
  preview: [Protocol.PreviewRequest, Protocol.Preview];
  fix: [Protocol.FixRequest, Protocol.Fix];
  edit: [Protocol.EditRequest, Protocol.Outcome];
  undo: [undefined, Protocol.Outcome];
  redo: [undefined, Protocol.Outcome];
  coverage: [{ on: boolean }, object];
}

/** Throws the server's reason if it refuses. */
export async function post<Path extends keyof Exchanges>(
  path: Path,
  body: Exchanges[Path][0],
): Promise<Exchanges[Path][1]> {
  return checked(await (await request(path, { method: "POST", body: JSON.stringify(body) })).json());
}

/** Runs JSON queries on the map's starting state, and returns the last answer. */
export async function query<Answer extends object>(queries: object[]): Promise<Answer> {
  const lines = queries.map((each) => JSON.stringify(each));
  const answers = isOffline
    ? await answerOffline(lines)
    : await (await request("query", { method: "POST", body: lines.join("\n") })).json();
  return checked(answers.at(-1));
}
