// Calls to the console's server. Every URL is relative, because Home Assistant's ingress adds a prefix.

const TOKEN = "wavewarden-token";
const ANSWER_MS = 120_000; // longer than the server waits for a service

export class Refusal extends Error {
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

/** The raw response to a POST, for a stream or a download. `options` are those of `fetch`. */
export async function send(path, options = {}) {
  const headers = { "X-Wavewarden-Token": localStorage.getItem(TOKEN) ?? "none", ...options.headers };
  const response = await fetch(`api/${path}`, { method: "POST", ...options, headers });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

export async function post(path, body = {}, patience = ANSWER_MS) {
  const headers = { "Content-Type": "application/json" };
  const signal = AbortSignal.timeout(patience);
  return (await send(path, { headers, body: JSON.stringify(body), signal })).json();
}

/** A proxy's own error, such as ingress gives while the app restarts, is no sentence of ours. */
export const explain = (error) =>
  error instanceof Refusal && error.status < 502 ? error.message : "The console does not answer.";

export async function signIn(password) {
  localStorage.setItem(TOKEN, (await post("sign-in", { password })).token);
}

export async function signOut() {
  try {
    await post("sign-out");
  } finally {
    localStorage.removeItem(TOKEN);
  }
}
