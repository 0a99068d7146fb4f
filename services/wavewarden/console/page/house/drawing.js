// Drawing a walk, or a carer's and a child's tracks: identified as it grows, and saved as an example.

import { chip, fill, find, html, say } from "../dom.js";
import { followPen } from "./pen.js";
import { capital, percent } from "../words.js";

const MOST_POINTS = 200; // of one request

const asPoints = (track) => track.map(([x, y]) => ({ x, y }));

class Drawing {
  tracks = { points: [], child: [] };
  guesses = [];
  refusal = "";
  #asking = false;
  #changed = false;

  constructor(feed, onAnswer) {
    this.feed = feed;
    this.onAnswer = onAnswer;
  }

  get request() {
    return { points: asPoints(this.tracks.points), child: asPoints(this.tracks.child) };
  }

  /** One request is under way at a time, and the next holds all that was drawn meanwhile. */
  async identify() {
    this.#changed = true;
    if (this.#asking) return;
    this.#asking = true;
    while (this.#changed) {
      this.#changed = false;
      const answer = await this.feed.ask("identify_drawing", this.request);
      this.guesses = answer.points ?? [];
      this.refusal = answer.points ? "" : answer.detail;
      this.onAnswer();
    }
    this.#asking = false;
  }

  /** The two tracks for the plan. The longer one bears the guesses. */
  get shown() {
    const { points, child } = this.tracks;
    const judged = child.length > points.length ? child : points;
    return [points, child].map((track) =>
      track.map((at, index) => ({ strength: 1, ...(track === judged && this.guesses[index]), at })),
    );
  }
}

function verdict({ guesses, refusal, tracks }, situation) {
  const last = guesses.at(-1);
  if (refusal) return [chip("No guess", "unknown"), capital(refusal)];
  if (!last)
    return situation ? "Draw the carer’s track, and then the child’s." : "Draw a walk from room to room.";
  const full =
    Math.max(tracks.points.length, tracks.child.length) === MOST_POINTS &&
    `A track ends at ${MOST_POINTS} points.`;
  if (last.stranger) return [chip("Stranger", "bad"), full];
  return [
    last.guess ? chip(`${last.guess}, ${percent(last.confidence)}`, "good") : chip("Not sure yet", "warn"),
    full,
  ];
}

export function showDrawing(feed, plan, home) {
  const [form, modes] = [find("#drawing"), find("#modes")];
  modes.hidden = !home.walks || !home.plan.drawable;
  find("#undrawable").hidden = !home.walks || home.plan.drawable;
  find("[value=situation]", modes).parentElement.hidden = !home.supervision;
  let mode = "live";
  let drawing = new Drawing(feed, render);
  let pen = plan.bounds.map(([least, most]) => (least + most) / 2);
  const situation = () => mode === "situation";
  const complete = () =>
    drawing.tracks.points.length > (situation() ? 0 : 1) && (!situation() || drawing.tracks.child.length > 0);

  function render() {
    plan.showSketch(mode === "live" ? null : { tracks: drawing.shown, pen });
    fill(find(".caption", form), verdict(drawing, situation()));
    form.save.disabled = !complete();
  }

  function offerLabels(learning) {
    const labels = learning?.[situation() ? "situations" : "people"] ?? [];
    fill(
      find("datalist", form),
      labels.map((value) => html("option", { value })),
    );
  }

  function clear() {
    drawing = new Drawing(feed, render);
    form.track.value = "points";
    say(find("output", form), "");
    render();
  }

  modes.onchange = ({ target }) => {
    mode = target.value;
    const live = mode === "live";
    form.hidden = live;
    find("#walker").hidden = !live;
    find("#tracks").hidden = !situation();
    form.label.placeholder = form.label.ariaLabel = situation() ? "Situation" : "Person";
    form.label.value = "";
    plan.element.classList.toggle("drawable", !live);
    plan.element.setAttribute("role", live ? "img" : "application");
    plan.element.tabIndex = live ? -1 : 0;
    offerLabels(feed.state("walker/learning"));
    clear();
  };
  feed.show(["walker/learning"], (learning) => {
    offerLabels(learning);
    if (complete()) drawing.identify(); // the model may have changed
  });
  form.clear.onclick = clear;

  followPen(plan, {
    place: () => (mode === "live" ? null : pen),
    move(point, down) {
      pen = point;
      const track = drawing.tracks[form.track.value];
      if (down && track.length < MOST_POINTS) {
        track.push(point);
        say(find("output", form), "");
        if (!situation() || complete()) drawing.identify();
      }
      render();
    },
  });

  form.onsubmit = async (event) => {
    event.preventDefault();
    const [what, key] = situation() ? ["teach_situation", "situation"] : ["teach_walk", "person"];
    form.save.disabled = true;
    say(find("output", form), "Saving…", "unknown");
    const answer = await feed.ask(what, { ...drawing.request, [key]: form.label.value });
    if (answer.status === "done") clear();
    else render();
    say(find("output", form), capital(answer.detail), answer.status === "done" ? "good" : "bad");
  };
}
