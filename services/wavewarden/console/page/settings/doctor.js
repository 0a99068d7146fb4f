// The doctor's findings.

import { chip, fill, html, note } from "../dom.js";
import { button, buttons, card, plural, sentence } from "./controls.js";
import { read } from "./server.js";

const VERDICTS = { fail: ["To fix", "bad"], note: ["Note", "warn"], ok: ["Fine", "good"] };

const finding = ({ subject, verdict, detail, fix }) =>
  html(
    "div",
    { class: "finding" },
    chip(...VERDICTS[verdict]),
    html("div", {}, html("b", {}, `${subject}: `), detail, fix && note("p", sentence(fix.replaceAll("`", "")))),
  );

export function doctorPage() {
  const element = html("div", { class: "page" });
  const check = async () => {
    fill(
      element,
      card(
        "Checking…",
        "It listens to the house for a few seconds.",
        html("progress", { "aria-label": "Checking" }),
      ),
    );
    const answer = await read("doctor");
    const [failed, notes, fine] = Object.keys(VERDICTS).map(
      (verdict) => answer.findings?.filter((it) => it.verdict === verdict) ?? [],
    );
    const heading = failed.length
      ? `${plural(failed.length, "thing")} to fix`
      : notes.length
        ? "Nothing to fix"
        : "All is well";
    const passed =
      fine.length > 0 &&
      html(
        "details",
        { class: "more" },
        html("summary", {}, `${plural(fine.length, "check")} passed`),
        fine.map(finding),
      );
    fill(
      element,
      card(
        answer.refused ? sentence(answer.refused) : heading,
        "",
        [...failed, ...notes].map(finding),
        passed,
        buttons(button("Check again", check)),
      ),
    );
  };
  check();
  return element;
}
