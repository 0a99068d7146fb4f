// A drawn walk, or a carer's and a child's tracks, identified as it grows. Every change can be undone.

import { guessed } from "../plan/trace.js";

export const MOST_POINTS = 200; // of one request

const BLANK = { points: [], child: [] };
const asPoints = (track) => track.map(([x, y]) => ({ x, y }));

export class Drawing {
  tracks = BLANK;
  guesses = [];
  refusal = "";
  #earlier = [];
  #asking = false;

  constructor(feed, isSituation, onChange) {
    Object.assign(this, { feed, isSituation, onChange });
  }

  get request() {
    return { points: asPoints(this.tracks.points), child: asPoints(this.tracks.child) };
  }

  get isBlank() {
    return !this.tracks.points.length && !this.tracks.child.length;
  }

  get isComplete() {
    const { points, child } = this.tracks;
    return this.isSituation ? points.length > 0 && child.length > 0 : points.length > 1;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** The two tracks for the plan. The longer one bears the guesses. */
  get shown() {
    const { points, child } = this.tracks;
    const judged = child.length > points.length ? child : points;
    const guessAt = (track, index) => track === judged && this.guesses[index] && guessed(this.guesses[index]);
    return [points, child].map((track) =>
      track.map((at, index) => ({ at, strength: 1, ...guessAt(track, index) })),
    );
  }

  /** `begins` says that it is the first point of a stroke, which is undone as a whole. */
  add(track, point, begins) {
    if (this.tracks[track].length >= MOST_POINTS) return;
    if (begins) this.#earlier.push(this.tracks);
    this.tracks = { ...this.tracks, [track]: [...this.tracks[track], point] };
    this.identify();
  }

  clear() {
    if (!this.isBlank) this.#earlier.push(this.tracks);
    this.#replace(BLANK);
  }

  undo() {
    if (this.canUndo) this.#replace(this.#earlier.pop());
  }

  /** Take the tracks away to save them, so that the next can be drawn meanwhile. Returns a way to put them back. */
  takeAway() {
    const taken = [...this.#earlier, this.tracks];
    this.#earlier = [];
    this.#replace(BLANK);
    return () => {
      this.#earlier.unshift(...taken);
      if (this.#earlier.length === taken.length) this.undo();
    };
  }

  #replace(tracks) {
    [this.tracks, this.guesses, this.refusal] = [tracks, [], ""];
    this.identify();
  }

  /** One request is under way at a time, and the next holds all that was drawn meanwhile. */
  async identify() {
    this.onChange();
    if (this.#asking) return;
    this.#asking = true;
    for (let asked; asked !== this.tracks && (this.isSituation ? this.isComplete : !this.isBlank);) {
      asked = this.tracks;
      const answer = await this.feed.ask("identify_drawing", this.request);
      if (!asked.points.every((point, index) => point === this.tracks.points[index])) continue;
      this.guesses = answer.points ?? [];
      this.refusal = answer.points ? "" : answer.detail;
      this.onChange();
    }
    this.#asking = false;
  }
}
