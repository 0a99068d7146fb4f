// Mouse, finger and keyboard on the floor plan, as a pen that makes evenly spaced points.

const STEP_METRES = 0.7;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * `place()` is where the pen is, or null while drawing is off. `move(point, stroke)` puts it elsewhere:
 * `stroke` is `begins`, `continues`, or null while the pen is up.
 */
export function followPen(plan, { place, move }) {
  const surface = plan.element;
  const towards = ([dx, dy]) => plan.within([place()[0] + dx * STEP_METRES, place()[1] + dy * STEP_METRES]);

  surface.onpointerdown = (event) => {
    if (!place() || !event.isPrimary || event.button) return;
    surface.setPointerCapture(event.pointerId);
    move(plan.pointAt(event), "begins");
  };
  surface.onpointermove = (event) => {
    while (place() && surface.hasPointerCapture(event.pointerId) && event.isPrimary) {
      const way = plan.pointAt(event).map((metres, axis) => metres - place()[axis]);
      const distance = Math.hypot(...way);
      if (distance < STEP_METRES) return;
      move(towards(way.map((metres) => metres / distance)), "continues");
    }
  };
  surface.onkeydown = (event) => {
    if (!place() || !(event.key in ARROWS || event.key === "Enter")) return;
    event.preventDefault();
    move(towards(ARROWS[event.key] ?? [0, 0]), event.key === "Enter" ? "begins" : null);
  };
}
