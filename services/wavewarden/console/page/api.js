// Calls to the console's server.

const TOKEN = "wavewarden-token";
const ANSWER_MS = 120_000; // longer than the server waits for a service

export class Refusal extends Error {
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

export async function post(path, body = {}, patience = ANSWER_MS) {
  const response = await fetch(`api/${path}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      "X-Wavewarden-Token": localStorage.getItem(TOKEN) ?? "none",
    },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}

export const explain = (error) => (error instanceof Refusal ? error.message : "The console does not answer.");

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
