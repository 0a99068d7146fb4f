// Calls to the settings' part of the console's server.

import { explain, post } from "../api.js";
import { pause } from "../feed.js";

const RELOAD_TRIES = 20; // each save restarts the server for a moment
const RELOAD_PAUSE_MS = 300;

/** The answer, or `{refused, errors}` with the cause in plain words and the fields at fault. */
export async function ask(what, body = {}) {
  try {
    return await post(`settings/${what}`, body);
  } catch (error) {
    return { refused: explain(error), errors: [], unreachable: !error.status || error.status === 502 };
  }
}

/** The same for a call that changes nothing, and so can be repeated until the server answers. */
export async function read(what, body = {}) {
  for (let tries = 1; ; tries++) {
    const answer = await ask(what, body);
    if (!answer.unreachable || tries === RELOAD_TRIES) return answer;
    await pause(RELOAD_PAUSE_MS);
  }
}
