// With many links or tags, charts are fed and drawn only for those on the screen.

const FEW_CARDS = 8;
const MOST_CARDS = 24;

/** Fill a list with cards. Each has an `element`, the names of its `trails`, and `draw`. */
export function showCards(feed, list, cards) {
  list.replaceChildren(...cards.map((card) => card.element));
  const onScreen = new Set();
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const card = cards.find((it) => it.element === target);
      onScreen[isIntersecting ? "add" : "delete"](card);
      card.draw();
    }
  });
  for (const card of cards) observer.observe(card.element);
  const shown = () => (cards.length <= FEW_CARDS && list.checkVisibility() ? cards : [...onScreen]);
  const followed = () => shown().slice(0, MOST_CARDS);
  feed.want(() => followed().flatMap((card) => card.trails));
  feed.tick(() => shown().forEach((card) => card.draw()));
}
