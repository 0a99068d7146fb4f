#include "wifi_sensor.h"

#include <cstring>

#include "esphome/components/hmac_sha256/hmac_sha256.h"
#include "esphome/components/network/util.h"
#include "esphome/core/hal.h"
#include "esphome/core/helpers.h"
#include "esphome/core/log.h"

namespace esphome::wavewarden {

static const char *const TAG = "wavewarden";

static constexpr uint8_t FIRMWARE = 1;  // raised with each change to this component
static constexpr uint8_t REPORT_START[] = {'W', 'W', 1, 1};
static constexpr uint8_t ANSWER_START[] = {'W', 'W', 1, 2};
static constexpr char KEY_ID_TEXT[] = "wavewarden key id";

static constexpr uint32_t BATCH_MS = 30;       // two turns of the loop; with the one in the queue, under 50 ms
static constexpr uint32_t IDLE_MS = 1000;      // between reports that hold no record, and checks of the radio
static constexpr uint32_t GIVE_UP_MS = 30000;  // without an answer; a collector gives one every 5 s
static constexpr int ANSWERS_PER_LOOP = 8;     // so that a flood cannot hold the loop up
static constexpr int RECORDS_PER_LOOP = 32;

static_assert(sizeof(Head) == 44 && sizeof(Report) == 64 && offsetof(radio::Record, buffer) == 18);

void WifiSensor::setup() {
  memcpy(this->head_.start, REPORT_START, sizeof(REPORT_START));
  this->sign_(KEY_ID_TEXT, strlen(KEY_ID_TEXT), this->head_.key_id, sizeof(this->head_.key_id));
  this->status_set_warning(LOG_STR("waiting for Wavewarden"));
  if (!radio::setup(this->ping_))
    this->mark_failed(LOG_STR("not enough memory"));
}

void WifiSensor::dump_config() {
  ESP_LOGCONFIG(TAG, "Wavewarden sensor %u:\n  Collector: %s:%u", FIRMWARE, this->host_, this->port_);
}

void WifiSensor::loop() {
  const uint32_t now = millis();
  if (now - this->maintained_at_ >= IDLE_MS)
    this->maintain_(now);
  if (!this->socket_)
    return;
  this->read_answers_(now);
  for (int count = 0; count < RECORDS_PER_LOOP && radio::take(this->record_); count++) {
    if (!this->has_ticket_)
      continue;
    const size_t size = offsetof(radio::Record, buffer) + this->record_.length;
    if (this->length_ + size + SIGNATURE_BYTES > MAX_DATAGRAM_BYTES)
      this->send_(now);
    if (this->length_ == sizeof(Report))
      this->batch_at_ = now;
    memcpy(this->datagram_ + this->length_, &this->record_, size);
    this->length_ += size;
  }
  if (this->length_ > sizeof(Report) ? now - this->batch_at_ >= BATCH_MS : now - this->sent_at_ >= IDLE_MS)
    this->send_(now);
}

void WifiSensor::maintain_(uint32_t now) {
  this->maintained_at_ = now;
  if (now - this->ticket_at_ >= GIVE_UP_MS) {
    ESP_LOGW(TAG, "No answer from %s:%u; check that Wavewarden runs there and has this key", this->host_, this->port_);
    this->status_set_warning(LOG_STR("waiting for Wavewarden"));
    this->has_ticket_ = false;
    this->ticket_at_ = now;
    memset(this->head_.ticket, 0, sizeof(this->head_.ticket));
    this->collector_.forget();  // its name may lead elsewhere by now
  }
  this->radio_ = radio::maintain(this->has_ticket_);
  if (!network::is_connected())
    return;
  this->collector_.start(this->host_, this->port_, TAG);
  // The chip's random numbers are only sound while its radio is on.
  if (!this->socket_ && random_bytes(this->head_.boot, sizeof(this->head_.boot))) {
    this->socket_ = socket::socket(AF_INET, SOCK_DGRAM, IPPROTO_UDP);
    if (this->socket_ && this->socket_->setblocking(false) != 0)
      this->socket_.reset();
  }
}

// An answer counts from any address, since a port mapping may change that. Its signature is the proof.
void WifiSensor::read_answers_(uint32_t now) {
  struct __attribute__((packed)) {
    Head head;
    uint8_t signature[SIGNATURE_BYTES];
  } answer;
  for (int count = 0; count < ANSWERS_PER_LOOP; count++) {
    const ssize_t length = this->socket_->read(&answer, sizeof(answer));
    if (length < 0)
      return;
    if (length != sizeof(answer) || memcmp(answer.head.start, ANSWER_START, sizeof(ANSWER_START)) != 0 ||
        memcmp(answer.head.boot, this->head_.boot, sizeof(answer.head.boot)) != 0 ||
        answer.head.counter <= this->answered_)
      continue;
    uint8_t expected[SIGNATURE_BYTES], difference = 0;
    this->sign_(&answer.head, sizeof(Head), expected, sizeof(expected));
    for (size_t place = 0; place < SIGNATURE_BYTES; place++)  // in constant time
      difference |= expected[place] ^ answer.signature[place];
    if (difference != 0)
      continue;
    if (!this->has_ticket_) {
      ESP_LOGI(TAG, "Wavewarden answers");
      this->status_clear_warning();
    }
    memcpy(this->head_.ticket, answer.head.ticket, sizeof(answer.head.ticket));
    this->has_ticket_ = true;
    this->answered_ = answer.head.counter;
    this->ticket_at_ = now;
  }
}

// What cannot be sent now is dropped: a late measurement is worth nothing to an alarm.
void WifiSensor::send_(uint32_t now) {
  this->head_.counter++;
  const Report report = {
      .head = this->head_,
      .ticket_age = now - this->ticket_at_,
      .uptime = static_cast<uint32_t>(millis_64() / 1000),
      .overflows = this->radio_.overflows,
      .radio_error = this->radio_.error,
      .chip = this->radio_.chip,
      .firmware = FIRMWARE,
      .reset_reason = this->radio_.reset_reason,
      .signal = this->radio_.signal,
  };
  memcpy(this->datagram_, &report, sizeof(report));
  this->sign_(this->datagram_, this->length_, this->datagram_ + this->length_, SIGNATURE_BYTES);
  sockaddr_in address;
  auto *to = reinterpret_cast<sockaddr *>(&address);
  if (const socklen_t size = this->collector_.to_sockaddr(to, sizeof(address), this->port_))
    this->socket_->sendto(this->datagram_, this->length_ + SIGNATURE_BYTES, 0, to, size);
  this->length_ = sizeof(Report);
  this->sent_at_ = now;
}

void WifiSensor::sign_(const void *data, size_t length, uint8_t *signature, size_t signature_length) const {
  uint8_t digest[32];
  hmac_sha256::HmacSHA256 hmac;
  hmac.init(this->key_.data(), this->key_.size());
  hmac.add(static_cast<const uint8_t *>(data), length);
  hmac.calculate();
  hmac.get_bytes(digest);
  memcpy(signature, digest, signature_length);
}

}  // namespace esphome::wavewarden
