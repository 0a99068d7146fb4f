// All that the sensor asks of the chip. radio_esp32.cpp provides it, and tests link a stand-in in its place.
#pragma once

#include <cstddef>
#include <cstdint>

namespace esphome::wavewarden::radio {

constexpr size_t MAX_BUFFER_BYTES = 512;  // one field of Wi-Fi 6; what goes beyond is cut off

enum Flag : uint8_t { FIRST_WORD_INVALID = 0x01, WIDE = 0x02, STBC = 0x04, TO_A_GROUP = 0x08 };

/// One measurement, laid out as in a datagram. Only `length` bytes of the buffer are sent.
struct __attribute__((packed)) Record {
  uint32_t microseconds;
  int8_t signal;
  int8_t noise;
  uint8_t transmitter[6];
  uint8_t channel;
  uint8_t secondary_channel;
  uint8_t kind;
  uint8_t flags;
  uint16_t length;
  int8_t buffer[MAX_BUFFER_BYTES];
};

/// What a report says of the board.
struct Status {
  uint32_t overflows;
  int32_t error;
  uint8_t chip;
  uint8_t reset_reason;
  int8_t signal;
};

/// Prepare to measure. `ping` is an IPv4 address in host order, or 0 for the gateway. False if memory is short.
bool setup(uint32_t ping);

/// Follow the access point, and make traffic if `wanted`. Call it once a second.
Status maintain(bool wanted);

/// Take the oldest measurement, if one is waiting.
bool take(Record &record);

}  // namespace esphome::wavewarden::radio
