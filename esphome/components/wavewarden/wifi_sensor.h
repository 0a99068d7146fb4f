// Batches, signs and sends the radio's records. docs/sensor-protocol.md describes the datagrams.
#pragma once

#include <array>
#include <memory>

#include "esphome/components/socket/ipv4_resolve.h"
#include "esphome/components/socket/socket.h"
#include "esphome/core/component.h"
#include "radio.h"

namespace esphome::wavewarden {

constexpr size_t SIGNATURE_BYTES = 16;
constexpr size_t MAX_DATAGRAM_BYTES = 1400;  // so that no network splits one

/// How a report and an answer both begin. Numbers are little-endian, as these chips are.
struct __attribute__((packed)) Head {
  uint8_t start[4];
  uint8_t key_id[8];
  uint8_t boot[8];
  uint64_t counter;
  uint8_t ticket[16];
};

/// A report up to its records.
struct __attribute__((packed)) Report {
  Head head;
  uint32_t ticket_age;
  uint32_t uptime;
  uint32_t overflows;
  int32_t radio_error;
  uint8_t chip;
  uint8_t firmware;
  uint8_t reset_reason;
  int8_t signal;
};

/// The component. Without a ticket from a collector it only calls, once a second.
class WifiSensor : public Component {
 public:
  WifiSensor(const char *host, uint16_t port) : host_(host), port_(port) {}
  void set_key(const std::array<uint8_t, 16> &key) { this->key_ = key; }
  void set_ping(uint32_t address) { this->ping_ = address; }

  void setup() override;
  void loop() override;
  void dump_config() override;
  // Wi-Fi has then started and not yet joined, which is when its width can be chosen.
  float get_setup_priority() const override { return setup_priority::WIFI - 1; }

 protected:
  void maintain_(uint32_t now);
  void read_answers_(uint32_t now);
  void send_(uint32_t now);
  void sign_(const void *data, size_t length, uint8_t *signature, size_t signature_length) const;

  const char *host_;
  uint16_t port_;
  uint32_t ping_{0};
  std::array<uint8_t, 16> key_{};
  std::unique_ptr<socket::Socket> socket_;
  socket::Ipv4Resolve collector_;
  radio::Status radio_{};
  radio::Record record_{};
  Head head_{};
  bool has_ticket_{false};
  uint64_t answered_{0};  // the counter of the latest report that got an answer
  uint32_t ticket_at_{0}, sent_at_{0}, batch_at_{0}, maintained_at_{0};
  uint8_t datagram_[MAX_DATAGRAM_BYTES]{};
  size_t length_{sizeof(Report)};
};

}  // namespace esphome::wavewarden
