// A stand-in for the chip's radio in ESPHome's host build. It plays the file named by RECORDING in real time:
// records as in a datagram, one after another. Like the real radio, it measures only while that is wanted.
#include <cstdio>
#include <cstdlib>

#include "esphome/components/wavewarden/radio.h"
#include "esphome/core/hal.h"

namespace esphome::wavewarden::radio {

static FILE *file;
static Record next;
static bool waiting, measuring;
static uint32_t shift;  // from the host's clock to the recording's

static void read_next() {
  waiting = fread(&next, offsetof(Record, buffer), 1, file) == 1 && fread(next.buffer, next.length, 1, file) == 1;
}

bool setup(uint32_t) {
  if ((file = fopen(getenv("RECORDING"), "rb")) != nullptr)
    read_next();
  return waiting;
}

Status maintain(bool wanted) {
  if (wanted && !measuring)
    shift = next.microseconds - micros();
  measuring = wanted;
  return {.overflows = 0, .error = 0, .chip = 9, .reset_reason = 1, .signal = -55};
}

bool take(Record &record) {
  if (!measuring || !waiting || static_cast<int32_t>(micros() + shift - next.microseconds) < 0)
    return false;
  record = next;
  read_next();
  return true;
}

}  // namespace esphome::wavewarden::radio
