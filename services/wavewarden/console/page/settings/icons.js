// Line drawings on a grid of 24.

import { icon as drawing } from "../dom.js";

const PATHS = {
  door: "M6 21V4h12v17M3 21h18M14.5 12.5v.5",
  window: "M5 4h14v16H5zM12 4v16M5 12h14",
  motion: "M13 4.5v.1M9 21l2.5-6 3 2.5V21M7 12l2-3.5h4l1.5 3.5 3 1M12 8.5l-.5 6.5",
  wifi: "M3 9.5a13 13 0 0 1 18 0M6 13a8.5 8.5 0 0 1 12 0M9 16.5a4 4 0 0 1 6 0M12 20v.1",
  tamper: "M12 4l9 16H3zM12 10v4M12 17v.1",
  smoke: "M12 3c1 4 6 6 6 11.5a6 6 0 0 1-12 0c0-2 1-3.5 2.5-4.5 0 2 1 2.5 1.5 2.5C10 9 10 6 12 3z",
  gas: "M7 17a4 4 0 0 1 0-8 5.5 5.5 0 0 1 10.5 1 3.5 3.5 0 0 1 0 7zM9 20.5h7",
  water: "M12 3c3 4.5 6 7.5 6 11.5a6 6 0 0 1-12 0C6 10.5 9 7.5 12 3z",
  vibration: "M9 5h6v14H9zM5.5 9v6M18.5 9v6M2.5 11v2M21.5 11v2",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5a7.5 6 0 0 1 15 0",
  siren: "M7 18v-5a5 5 0 0 1 10 0v5M4.5 18h15v3h-15zM12 3v2M4.5 6l1.5 1.5M19.5 6 18 7.5",
  phone: "M7 3h10v18H7zM11 18h2",
  bell: "M5 17h14l-2-3v-4a5 5 0 0 0-10 0v4zM10 20h4",
  vacuum: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM7.5 15.5h9",
  pet: "M12 12c-3 0-6 5-4 7 1.5 1.2 2.5 0 4 0s2.5 1.2 4 0c2-2-1-7-4-7zM5 10v1.5M9.5 5.5v2M14.5 5.5v2M19 10v1.5",
  shield: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9-4.5-1.5-8-4.5-8-9V6zM8.5 12l2.5 2.5 4.5-5",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  home: "M3 11l9-7.5 9 7.5M5.5 9.5V20h13V9.5",
  plan: "M3 4h18v16H3zM10 4v6M10 14v6M10 12h0M14 12h7",
  tag: "M3 4h9l9 9-8 8-10-9zM8 8.5v.1",
  keypad: "M5 3h14v18H5zM9 8v.1M12 8v.1M15 8v.1M9 12v.1M12 12v.1M15 12v.1M12 16v.1",
  speaker: "M4 9.5h4L13 5v14l-5-4.5H4zM16.5 9a4.5 4.5 0 0 1 0 6",
  sliders: "M4 7h16M4 12h16M4 17h16M9 5v4M15 10v4M8 15v4",
  pulse: "M3 12h4l2.5-7 5 14 2.5-7h4",
  box: "M3 5h18v4H3zM5 9v11h14V9M10 13h4",
  move: "M4 12h12M12 7l5 5-5 5M20.5 5v14",
  plus: "M12 5v14M5 12h14",
};

export const icon = (name) => drawing(PATHS[name] ?? PATHS.sliders);
