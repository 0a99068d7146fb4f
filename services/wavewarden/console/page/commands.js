// Sending the panel a command, with a code where it needs one.

import { askCode, toast } from "./controls.js";
import { sentence } from "./words.js";

/** Why the command was refused, or "" if it was done. */
async function refusalOf(feed, command) {
  const answer = await feed.ask("alarm", command);
  return answer.status === "done" ? "" : sentence(answer.detail);
}

export async function sendWithoutCode(feed, command) {
  toast(await refusalOf(feed, command), "bad");
}

/**
 * Ask for a code and send the command, which stays the same whatever happens meanwhile. `wording` is
 * that of `askCode`. `news()` tells what somebody else has done about it. Resolves to whether it was done.
 */
export async function sendWithCode(feed, command, wording, news = () => "") {
  const submit = (code) => refusalOf(feed, { ...command, code });

  /** A refusal is taken away once the panel has changed, since it may no longer be true. */
  function watch(tell) {
    let before;
    return feed.show(["alarm/detail"], (panel) => {
      const now = JSON.stringify([panel?.state, panel?.areas, panel?.not_ready, news()]);
      if (now !== before) tell(news());
      before = now;
    });
  }

  const letters = feed.state("alarm/detail")?.codes_are_digits === false;
  return (await askCode({ ...wording, letters, submit, watch })) !== null;
}
