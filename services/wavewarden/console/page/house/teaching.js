// Drawing on the floor plan to try or to teach the walks, and the list of what has been taught.

import { confirm, toast } from "../controls.js";
import { button, chip, fill, find, html, item, refill, say } from "../dom.js";
import { Plan } from "../plan/plan.js";
import { isAlarmed } from "../status.js";
import { sentence, listed, percent, sourceId, title } from "../words.js";
import { Drawing, MOST_POINTS } from "./drawing.js";
import { followPen } from "./pen.js";

const KINDS = {
  walk: {
    noun: "person",
    lists: ["people", "taught"],
    teach: "teach_walk",
    prompt: "Draw a walk from room to room.",
  },
  situation: {
    noun: "situation",
    lists: ["situations"],
    teach: "teach_situation",
    prompt: "Draw the carer’s track, and then the child’s.",
  },
};

const namesOf = (learning, { lists }) => [...new Set(lists.flatMap((list) => learning?.[list] ?? []))];

const usedSources = ({ guesses, isSituation }) =>
  new Set(isSituation ? [] : guesses.filter((it) => it.sensor).map((it) => sourceId.ofWalk(it.sensor)));

function verdict(drawing, kind) {
  const { guesses, refusal, tracks } = drawing;
  const last = guesses.at(-1);
  if (refusal) return html("p", {}, chip("No guess", "unknown"), sentence(refusal));
  if (!last) return html("p", {}, kind.prompt);
  const unsure = [chip("Not sure yet", "warn"), sentence(last.reason ?? "")];
  const guess = last.guess ? chip(`${last.guess}, ${percent(last.confidence)}`, "active") : unsure;
  const used = [...usedSources(drawing)].map(title);
  const full = Math.max(tracks.points.length, tracks.child.length) === MOST_POINTS;
  return [
    html("p", {}, last.stranger ? chip("Stranger", "bad") : guess),
    !drawing.isSituation &&
      html("p", {}, used.length ? `Sensors passed: ${listed(used)}.` : "It passes no sensor yet."),
    full && html("p", {}, `A track ends at ${MOST_POINTS} points.`),
  ];
}

/** The name to save under, or null. A known name is matched in any letter case, and a new one is asked about. */
async function chooseName(typed, kind, known) {
  const match = known.find((name) => name.toLowerCase() === typed.toLowerCase());
  if (match) return match;
  const text = known.length ? `It knows ${listed(known)} so far.` : `It knows no ${kind.noun} so far.`;
  return (await confirm({ title: `Add “${typed}” as a new ${kind.noun}?`, text, action: "Add" }))
    ? typed
    : null;
}

async function forget(feed, name, noun) {
  const text = "All that it has learnt under this name is deleted. This cannot be undone.";
  if (!(await confirm({ title: `Remove ${name}?`, text, action: "Remove", danger: true }))) return;
  const request =
    noun === "person"
      ? ["forget_person", { person: name }]
      : ["teach_situation", { situation: name, forget: true }];
  const answer = await feed.ask(...request);
  toast(sentence(answer.detail), answer.status === "done" ? "good" : "bad");
}

function showTaught(feed) {
  const entry = (name, noun) => {
    const about = { class: "small", "aria-label": `Remove ${name}`, "data-key": `${noun} ${name}` };
    return html(
      "li",
      {},
      item(name, sentence(noun)),
      button("Remove", () => forget(feed, name, noun), about),
    );
  };
  feed.show(["walker/learning"], (learning) =>
    refill(
      find("#taught"),
      Object.values(KINDS).map((kind) => namesOf(learning, kind).map((it) => entry(it, kind.noun))),
    ),
  );
}

class DrawingBoard {
  #form = find("#drawing");
  #output = find("#drawing output");
  #saving = false;
  mode = "off";

  constructor(feed, plan) {
    Object.assign(this, { feed, plan, pen: plan.bounds.map(([least, most]) => (least + most) / 2) });
    const render = () => this.render();
    this.drawings = { walk: new Drawing(feed, false, render), situation: new Drawing(feed, true, render) };
    this.#form.undo.onclick = () => this.drawing.undo();
    this.#form.clear.onclick = () => {
      this.#form.track.value = "points";
      this.drawing.clear();
    };
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
  }

  get drawing() {
    return this.drawings[this.mode];
  }

  get #known() {
    return namesOf(this.feed.state("walker/learning"), KINDS[this.mode]);
  }

  /** What was drawn in each mode is kept. */
  choose(mode) {
    const [form, { element }, off] = [this.#form, this.plan, mode === "off"];
    this.mode = mode;
    find(`#modes [value=${mode}]`).checked = true;
    form.hidden = off;
    find("#tracks").hidden = mode !== "situation";
    form.track.value = "points";
    form.label.placeholder = form.label.ariaLabel = sentence(KINDS[mode]?.noun ?? "");
    form.label.value = "";
    say(this.#output, "");
    element.classList.toggle("drawable", !off);
    element.setAttribute("role", off ? "img" : "application");
    element.tabIndex = off ? -1 : 0;
    this.render();
  }

  movePen(point, stroke) {
    this.pen = point;
    if (stroke && !this.#saving) say(this.#output, "");
    if (stroke) this.drawing.add(this.#form.track.value, point, stroke === "begins");
    this.render();
  }

  render() {
    const [form, { drawing, plan }] = [this.#form, this];
    plan.showTracks(drawing?.shown ?? [], drawing && this.pen);
    plan.showConditions(new Map([...(drawing ? usedSources(drawing) : [])].map((it) => [it, "active"])));
    if (!drawing) return;
    refill(find(".caption", form), verdict(drawing, KINDS[this.mode]));
    fill(
      find("datalist", form),
      this.#known.map((value) => html("option", { value })),
    );
    form.save.ariaDisabled = String(this.#saving || !drawing.isComplete);
    form.undo.ariaDisabled = String(!drawing.canUndo);
  }

  async #save() {
    const [form, kind, { drawing }] = [this.#form, KINDS[this.mode], this];
    if (this.#saving || !drawing.isComplete) return;
    if (!form.label.value.trim()) {
      say(this.#output, `Type the name of the ${kind.noun} first.`, "bad");
      form.label.focus();
      return;
    }
    const name = await chooseName(form.label.value.trim(), kind, this.#known);
    if (!name) return;
    this.#saving = true;
    say(this.#output, "Saving…", "unknown");
    const [request, putBack] = [{ ...drawing.request, [kind.noun]: name }, drawing.takeAway()];
    form.track.value = "points";
    const answer = await this.feed.ask(kind.teach, request);
    this.#saving = false;
    if (answer.status !== "done") putBack();
    say(this.#output, sentence(answer.detail), answer.status === "done" ? "good" : "bad");
    this.render();
  }
}

export function showTeaching(feed, home) {
  const [modes, surface] = [find("#modes"), find("#teaching svg")];
  showTaught(feed);
  find("#undrawable").hidden = home.plan.drawable;
  if (!home.plan.drawable) {
    modes.remove();
    surface.remove();
    return;
  }
  find("[value=situation]", modes).parentElement.hidden = !home.supervision;
  const board = new DrawingBoard(feed, new Plan(surface, home.plan));
  board.choose("off");
  modes.onchange = ({ target }) => board.choose(target.value);
  followPen(board.plan, {
    place: () => (board.drawing ? board.pen : null),
    move: (...it) => board.movePen(...it),
  });
  feed.show(["walker/learning"], () => board.drawing?.identify()); // the model may have changed

  let wasUrgent = false;
  feed.show(["alarm/detail"], (panel) => {
    const urgent = isAlarmed(panel) || panel?.hazards.length > 0;
    if (urgent && !wasUrgent && board.drawing && surface.checkVisibility()) {
      board.choose("off");
      find("dialog[open]")?.close();
      location.hash = "#now";
    }
    wasUrgent = urgent;
  });
}
