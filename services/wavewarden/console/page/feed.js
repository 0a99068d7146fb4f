// What the page knows, kept fresh by polling. Whatever is not fresh is dropped, so it cannot be shown.

import { explain, post } from "./api.js";

const POLL_MS = 200;
const RETRY_MS = 1000;
const STALE_MS = 5000;
const TRAIL_SECONDS = 32;
const HISTORY = ["alarm/incidents", "events"];

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Feed {
  /** The latest answer, or null while the page is cut off. */
  news = null;
  /** Whether the server has restarted, or the house has changed, since the page was built. */
  outdated = false;
  #run;
  #revision;
  #states = new Map();
  #trails = new Map();
  #views = new Set();
  #tickers = [];
  #trailSources = [];
  #watchdog;

  constructor({ run, revision }) {
    [this.#run, this.#revision] = [run, revision];
  }

  /** Call `view` with these states, or null for each unknown: now and on every change, until stopped. */
  show(keys, view) {
    const draw = () => view(...keys.map((key) => this.state(key)));
    const entry = { keys, draw };
    this.#views.add(entry);
    draw();
    return () => this.#views.delete(entry);
  }

  /** Call `ticker` after every poll, and now if there has been one. */
  tick(ticker) {
    this.#tickers.push(ticker);
    if (this.news) ticker();
  }

  /** `trailSource` returns the names of the trails to ask for. */
  want(trailSource) {
    this.#trailSources.push(trailSource);
  }

  state(key) {
    return this.#states.get(key) ?? null;
  }

  /** A stream's samples, oldest first, each with its `age` in seconds. */
  trail(name) {
    return (this.#trails.get(name) ?? []).map((sample) => ({ ...sample, age: this.news.now - sample.at }));
  }

  /** A service's answer to a request. A failure on the way is a refusal too. */
  async ask(what, request) {
    try {
      return await post(`ask/${what}?seen=${this.news?.now ?? 0}`, request);
    } catch (error) {
      return { status: "refused", detail: explain(error) };
    }
  }

  /** Returns when the server wants the password again. */
  async follow() {
    // A hidden page asks for nothing, and must not come back showing what it knew before.
    document.addEventListener("visibilitychange", () => document.hidden && this.#lose());
    for (;;) {
      if (!document.hidden && !(await this.#poll())) return;
      await pause(this.news || document.hidden ? POLL_MS : RETRY_MS);
    }
  }

  async #poll() {
    const [asked, since] = [Date.now(), this.news?.cursor ?? 0];
    let news;
    try {
      news = await post(
        "news",
        { since, trails: this.#trailSources.flatMap((trailSource) => trailSource()) },
        STALE_MS,
      );
    } catch (error) {
      this.#lose();
      return error.status !== 401;
    }
    const restarted = news.run !== this.#run; // its cursors have begun anew
    this.#run = news.run;
    this.outdated ||= restarted || news.revision !== this.#revision;
    // Counted from the asking, so that an answer that was held up on the way is not taken as new.
    const left = asked + STALE_MS - Date.now();
    if (restarted || left <= 0 || document.hidden || since !== (this.news?.cursor ?? 0)) this.#lose();
    else this.#take(news, left);
    return true;
  }

  #take(news, freshFor) {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#lose(), freshFor);
    this.news = news;
    for (const name of new Set([...this.#trails.keys(), ...Object.keys(news.trails)])) {
      const samples = [...(this.#trails.get(name) ?? []), ...(news.trails[name] ?? [])];
      const recent = samples.filter((sample) => news.now - sample.at < TRAIL_SECONDS);
      this.#trails.set(name, recent);
    }
    this.#change(Object.entries(news.states));
  }

  #lose() {
    this.news = null;
    this.#trails.clear();
    const known = [...this.#states.keys()].filter((key) => this.state(key) && !HISTORY.includes(key));
    this.#change(known.map((key) => [key, null]));
  }

  #change(entries) {
    const changed = new Map(entries);
    for (const [key, state] of changed) this.#states.set(key, state);
    const due = [...this.#views].filter(({ keys }) => keys.some((key) => changed.has(key)));
    for (const draw of [...due.map((view) => view.draw), ...this.#tickers]) {
      try {
        draw();
      } catch (error) {
        reportError(error); // and go on, or one broken view would freeze the others
      }
    }
  }
}
