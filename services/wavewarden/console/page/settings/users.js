// Users and their codes. The router keeps them, and each change is made at once.

import { confirm } from "../controls.js";
import { chip, fill, html } from "../dom.js";
import { title } from "../words.js";
import {
  button,
  buttons,
  card,
  checkbox,
  codeInput,
  field,
  form,
  line,
  pill,
  primary,
  report,
  withCode,
  withProperties,
} from "./controls.js";
import { ask } from "./server.js";

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const NEW_USER = {
  name: "",
  may_arm: true,
  may_disarm: true,
  enabled: true,
  areas: [],
  once: false,
  until: null,
  schedule: [],
};
const UNLOCKED_MS = 300_000; // the page forgets the code after this long without a change

const newCode = (required) =>
  withProperties(codeInput({ minlength: 4, inputmode: "numeric", autocomplete: "new-password" }), { required });
const toggled = (list, value, on) => (on ? [...list, value] : list.filter((it) => it !== value));
const date = (text) => new Date(`${text}T12:00`).toLocaleDateString([], { dateStyle: "medium" });

function inWords(user) {
  const may = user.may_disarm ? (user.may_arm ? "Arms and disarms" : "Only disarms") : "Only arms";
  const hours = user.schedule.map(
    (it) => `${it.days.map(title).join(", ")} ${it.start.slice(0, 5)}–${it.end.slice(0, 5)}`,
  );
  return [
    may,
    user.areas.map(title).join(", "),
    user.once && "once",
    user.until && `until ${date(user.until)}`,
    ...hours,
  ]
    .filter(Boolean)
    .join(" · ");
}

function weeklyHours(schedule) {
  const element = html("div", { class: "pills hours" });
  const row = (hours) => {
    const time = (key, label) => {
      const input = html("input", {
        type: "time",
        required: "",
        value: hours[key].slice(0, 5),
        "aria-label": label,
      });
      return withProperties(input, { oninput: () => (hours[key] = input.value) });
    };
    const days = WEEKDAYS.map((it) =>
      pill(title(it), hours.days.includes(it), (on) => (hours.days = toggled(hours.days, it, on))),
    );
    const remove = button("Remove", () => draw(schedule.splice(schedule.indexOf(hours), 1)), {
      "aria-label": "Remove these hours",
    });
    return [
      html("div", { class: "pills" }, days),
      html("div", { class: "pills" }, time("start", "From"), "to", time("end", "Until"), remove),
    ];
  };
  const draw = () =>
    fill(
      element,
      schedule.map(row),
      button("Add hours", () => draw(schedule.push({ days: [], start: "09:00", end: "12:00" }))),
    );
  return draw();
}

/** `send` passes a request to the router, and returns its answer. */
function userForm({ draft }, saved, send) {
  const { name: known, has_duress_code: hasDuress, ...rights } = structuredClone(saved);
  const [name, code, duress, output] = [
    html("input", { required: "", maxlength: 64 }),
    newCode(!known),
    newCode(false),
    html("output"),
  ];
  const until = withProperties(html("input", { type: "date", value: rights.until ?? "" }), {
    oninput: () => (rights.until = until.value || null),
  });
  const flag = (key, label, help) =>
    field(
      label,
      checkbox(rights[key], (on) => (rights[key] = on), { role: "switch" }),
      help,
    );
  const areas = draft
    .names(["alarm", "areas"])
    .map((it) =>
      pill(title(it), rights.areas.includes(it), (on) => (rights.areas = toggled(rights.areas, it, on))),
    );
  const submit = async () => {
    if (rights.schedule.some((it) => !it.days.length))
      return report(output, { refused: "pick a day for the hours" });
    const codes = { new_code: code.value || null, duress_code: duress.value || null };
    report(
      output,
      await send({ action: known ? "change" : "add", name: known || name.value, rights, ...codes }),
    );
  };
  const remove = async () => {
    const sure = await confirm({
      title: `Remove ${known}?`,
      text: "Their code stops working at once.",
      action: "Remove",
      danger: true,
    });
    if (sure) report(output, await send({ action: "remove", name: known }));
  };
  return form(
    submit,
    !known && field("Name", name),
    field(
      known ? "New code" : "Code",
      code,
      known ? "Leave it empty to keep the code." : "At least four digits.",
    ),
    flag("once", "Works only once", "For a delivery or a repair."),
    field("Works until", until, "The last day. Leave it empty for no end."),
    field(
      "Works only at these hours",
      weeklyHours(rights.schedule),
      "For a cleaner, say. With none, it works at any time.",
    ),
    areas.length > 0 &&
      field("Only for these areas", html("div", { class: "pills" }, areas), "With none ticked, for all."),
    html(
      "details",
      { class: "more" },
      html("summary", {}, "More settings"),
      flag("enabled", "Enabled"),
      flag("may_arm", "May arm"),
      flag("may_disarm", "May disarm", "With no limits, this also unlocks the settings."),
      field(
        "Duress code",
        duress,
        `It seems to work like the other, and sends a silent alert.${hasDuress ? " One is set." : ""}`,
      ),
    ),
    buttons(
      output,
      known && button("Remove", remove, { class: "danger" }),
      html("button", { class: "primary" }, known ? "Save" : "Add user"),
    ),
  );
}

function firstUser(context) {
  const [name, code, again, output] = [
    html("input", { required: "", maxlength: 64 }),
    newCode(true),
    newCode(true),
    html("output"),
  ];
  const submit = async () => {
    const answer =
      code.value === again.value
        ? await ask("users", { action: "add", name: name.value, new_code: code.value })
        : { refused: "the two codes differ" };
    if (report(output, answer)) await context.reload({ redraw: true });
  };
  const actions = buttons(output, html("button", { class: "primary" }, "Set the code"));
  return card(
    "Choose the first code",
    "Nothing can be saved without one.",
    form(submit, field("Your name", name), field("Code", code), field("Code again", again), actions),
  );
}

export function usersPage(context) {
  if (!context.home.has_users) return firstUser(context);
  const element = html("div", { class: "page" });
  let [code, timer] = [null, null];
  const lock = () => {
    code = null;
    fill(
      element,
      card(
        "",
        "",
        line("person", "Users are locked", "Your code shows who has one.", primary("Unlock", unlock)),
      ),
    );
  };
  const send = async (request) => {
    const answer = await ask("users", { ...request, code });
    if (answer.refused) return answer;
    if (request.new_code && request.name === answer.user) code = request.new_code;
    clearTimeout(timer);
    timer = setTimeout(lock, UNLOCKED_MS);
    show(answer);
    return answer;
  };
  const unlock = () =>
    withCode("Show the users", "Unlock", (typed) => ((code = typed), send({ action: "list" })));
  const fold = (user, ...summary) =>
    html(
      "details",
      { class: "entry" },
      html("summary", {}, line(...summary)),
      html("div", {}, userForm(context, user, send)),
    );
  const revocable = (name, revoked) => {
    const output = html("output");
    const change = async () => report(output, await send({ action: revoked ? "restore" : "revoke", name }));
    return line(
      "tag",
      title(name),
      output,
      revoked && chip("Revoked", "warn"),
      button(revoked ? "Restore" : "Revoke", change),
    );
  };
  const show = ({ users, revoked }) => {
    const tags = Object.keys(context.draft.get(["alarm", "buttons"], context.draft.saved) ?? {});
    fill(
      element,
      card(
        "",
        "",
        users.map((it) => fold(it, "person", it.name, inWords(it), !it.enabled && chip("Disabled", "unknown"))),
        fold(NEW_USER, "plus", "Add a user"),
      ),
      tags.length > 0 &&
        card(
          "NFC tags and buttons",
          "Revoke one that is lost. That works while armed too.",
          tags.map((it) => revocable(it, revoked.includes(it))),
        ),
    );
  };
  lock();
  return element;
}
