// A link's CSI: time runs to the right, tones run up, and colour is how far a tone is from its mean.

export const SECONDS = 30;
export const GAP_SECONDS = 1.5; // samples further apart than this are not joined

const [COLUMNS, ROWS] = [4, 56]; // of a strip, as in waterfall.py
const WIDTH = 600;
const STRIP_SECONDS = 0.2;
const STOPS = [
  [190, 250, 255],
  [34, 190, 226],
  [24, 92, 170],
  [12, 20, 46],
  [130, 44, 140],
  [246, 120, 66],
  [255, 236, 160],
];

/** Red, green, blue and opacity for a byte that holds a level from -128 to 127. */
function colour(byte) {
  const level = byte < 128 ? byte : byte - 256;
  const place = ((level + 128) / 256) * (STOPS.length - 1);
  const [low, high] = [STOPS[Math.floor(place)], STOPS[Math.ceil(place)]];
  return [...low.map((value, channel) => value + (high[channel] - value) * (place % 1)), 255];
}

const COLOURS = Array.from({ length: 256 }, (_, byte) => colour(byte));
const PALETTE = new Uint32Array(Uint8ClampedArray.from(COLOURS.flat()).buffer); // one number a pixel

const image = new ImageData(WIDTH, ROWS);
const pixels = new Uint32Array(image.data.buffer);
const xOf = (age) => Math.round(WIDTH * (1 - age / SECONDS));

export const WATERFALL_SIZE = { width: WIDTH, height: ROWS };

/** Where there was no data it stays transparent, which the page shows hatched. */
export function drawWaterfall(canvas, strips) {
  pixels.fill(0);
  let before = Infinity;
  for (const { strip, age } of strips) {
    const [left, right] = [xOf(before - age < GAP_SECONDS ? before : age + STRIP_SECONDS), xOf(age)];
    const levels = atob(strip);
    for (let x = Math.max(left, 0); x < right; x++) {
      const column = Math.floor((COLUMNS * (x - left)) / (right - left));
      for (let row = 0; row < ROWS; row++) {
        pixels[(ROWS - 1 - row) * WIDTH + x] = PALETTE[levels.charCodeAt(column * ROWS + row)];
      }
    }
    before = age;
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}
