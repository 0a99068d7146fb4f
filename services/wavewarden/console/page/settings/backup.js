// Backup and restore.

import { explain, send } from "../api.js";
import { html } from "../dom.js";
import { button, card, fileButton, line, report, withCode } from "./controls.js";
import { read } from "./server.js";

const KEEP_URL_MS = 60_000; // for the browser to start the download

/** The answer of a call whose request or response is a file. */
async function exchange(what, body) {
  try {
    const response = await send(`settings/${what}`, { body });
    return response.headers.get("Content-Type").includes("json") ? await response.json() : { response };
  } catch (error) {
    return { refused: explain(error) };
  }
}

export function backupCard() {
  const output = html("output");
  const download = async () => {
    const answer = await withCode("Make a backup", "Download", (code) =>
      exchange("backup", JSON.stringify({ code })),
    );
    if (!answer) return;
    const href = URL.createObjectURL(await answer.response.blob());
    html("a", {
      href,
      download: answer.response.headers.get("Content-Disposition").match(/"(.+)"/)[1],
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
    report(output, {}, "The backup is in your downloads.");
  };
  return card(
    "",
    "",
    line(
      "box",
      "Back up",
      "The file holds passwords and keys, so keep it safe.",
      button("Download a backup", download, { class: "primary" }),
    ),
    output,
  );
}

export function restoreCard() {
  const output = html("output");
  const restore = async (file) => {
    // The code goes first, on a line of its own, so that the server can check it before it takes the file.
    const upload = (code) => exchange("restore", new Blob([JSON.stringify({ code }), "\n", file]));
    const warning = `${file.name} replaces the settings, the users and all that was learnt here.`;
    const answer = (await read("read")).has_users
      ? await withCode("Restore this backup?", "Restore", upload, warning)
      : await upload("");
    if (answer && report(output, answer, answer.detail))
      output.append(
        " ",
        button("Reload the page", () => location.reload()),
      );
  };
  return card(
    "",
    "",
    line("move", "Restore", "Also to move to another machine.", fileButton("Choose a backup…", restore)),
    output,
  );
}
