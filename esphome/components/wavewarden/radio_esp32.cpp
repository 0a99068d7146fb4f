// The only file that knows ESP-IDF. It copies what the radio reports, and interprets none of it.
#include "esphome/core/defines.h"
#ifdef USE_ESP32

#include "radio.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include <esp_netif.h>
#include <esp_system.h>
#include <esp_wifi.h>
#include <freertos/FreeRTOS.h>
#include <freertos/queue.h>
#include <freertos/task.h>
#include <lwip/inet_chksum.h>
#include <lwip/prot/icmp.h>
#include <lwip/sockets.h>

#include "esphome/components/wifi/wifi_component.h"

namespace esphome::wavewarden::radio {
namespace {

constexpr uint32_t PING_MILLISECONDS = 10;  // each reply is one measurement
constexpr UBaseType_t QUEUE_RECORDS = 24;   // 13 kB, for a main loop that is held up for a quarter of a second
constexpr uint32_t PING_STACK_BYTES = 4096;
constexpr UBaseType_t PING_PRIORITY = 5;  // above ESPHome's loop, and below lwIP and Wi-Fi

QueueHandle_t queue;
uint32_t chosen_target;  // in network order, like `target`
uint8_t access_point[6];
bool narrowed;
esp_err_t csi_error;
std::atomic<uint32_t> target;  // 0 while no traffic is wanted
std::atomic<uint32_t> overflows;
std::atomic<bool> heard;

// This runs in the Wi-Fi task, so it never waits. `info` is freed when it returns.
void on_csi(void *, wifi_csi_info_t *info) {
  static Record record;  // the task's stack is not ours to fill
  if (info == nullptr || info->buf == nullptr || memcmp(info->mac, access_point, sizeof(access_point)) != 0)
    return;
  const wifi_pkt_rx_ctrl_t &frame = info->rx_ctrl;
  if (frame.rx_state != 0 || info->len == 0)
    return;
  record.flags = (info->first_word_invalid ? FIRST_WORD_INVALID : 0) | (info->dmac[0] & 1 ? TO_A_GROUP : 0);
#if CONFIG_SOC_WIFI_HE_SUPPORT
  if (frame.rxend_state != 0 || !frame.rx_channel_estimate_info_vld)
    return;
  record.kind = frame.cur_bb_format;
  record.secondary_channel = frame.second;
#else
  record.kind = frame.sig_mode;
  record.secondary_channel = frame.secondary_channel;
  record.flags |= (frame.cwb ? WIDE : 0) | (frame.stbc ? STBC : 0);
#endif
  record.microseconds = frame.timestamp;
  record.signal = frame.rssi;
  record.noise = frame.noise_floor;
  record.channel = frame.channel;
  record.length = std::min<size_t>(info->len, MAX_BUFFER_BYTES);
  memcpy(record.transmitter, info->mac, sizeof(record.transmitter));
  memcpy(record.buffer, info->buf, record.length);
  heard = true;
  if (xQueueSend(queue, &record, 0) != pdTRUE)
    overflows = overflows + 1;  // no other task writes it
}

// Ask for 802.11n at 20 MHz, whose tones are best known. Asking makes Wi-Fi reconnect, so it is done only once.
// If it is refused, each record still says what it is.
void narrow() {
  constexpr uint8_t B_G_N = WIFI_PROTOCOL_11B | WIFI_PROTOCOL_11G | WIFI_PROTOCOL_11N;
#if CONFIG_SOC_WIFI_SUPPORT_5G
  wifi_protocols_t protocols = {.ghz_2g = B_G_N, .ghz_5g = WIFI_PROTOCOL_11A | WIFI_PROTOCOL_11N};
  wifi_bandwidths_t widths = {.ghz_2g = WIFI_BW20, .ghz_5g = WIFI_BW20};
  const esp_err_t error = esp_wifi_set_protocols(WIFI_IF_STA, &protocols);
  esp_wifi_set_bandwidths(WIFI_IF_STA, &widths);
#else
  const esp_err_t error = esp_wifi_set_protocol(WIFI_IF_STA, B_G_N);
  esp_wifi_set_bandwidth(WIFI_IF_STA, WIFI_BW20);
#endif
  narrowed = error != ESP_ERR_WIFI_NOT_INIT && error != ESP_ERR_WIFI_NOT_STARTED;
}

esp_err_t start_csi(const uint8_t *transmitter) {
  wifi_csi_config_t config = {};  // so no smoothing, no merging of fields, and the radio's own scaling
#if CONFIG_SOC_WIFI_HE_SUPPORT
  config.enable = 1;
  config.acquire_csi_legacy = 1;
  config.acquire_csi_ht20 = 1;
  config.acquire_csi_ht40 = 1;
  config.acquire_csi_su = 1;
#if CONFIG_SOC_WIFI_MAC_VERSION_NUM == 3
  config.acquire_csi_vht = 1;
  config.lltf_bit_mode = 1;  // 8 bits, like every other field
#endif
#else
  config.lltf_en = true;
  config.htltf_en = true;
#endif
  esp_wifi_set_csi(false);  // so that the callback does not read the address while it changes
  memcpy(access_point, transmitter, sizeof(access_point));
  esp_err_t error = esp_wifi_set_csi_config(&config);
  if (error == ESP_OK)
    error = esp_wifi_set_csi_rx_cb(on_csi, nullptr);
  return error == ESP_OK ? esp_wifi_set_csi(true) : error;
}

// ESP-IDF's own ping waits for each reply, and makes up for a lost one with a burst.
void ping_forever(void *) {
  int port = -1;
  icmp_echo_hdr echo = {.type = ICMP_ECHO, .code = 0, .chksum = 0, .id = 0x5757, .seqno = 0};
  for (TickType_t due = xTaskGetTickCount();;) {
    if (xTaskDelayUntil(&due, std::max<TickType_t>(pdMS_TO_TICKS(PING_MILLISECONDS), 1)) == pdFALSE)
      due = xTaskGetTickCount();  // it was late, and must not catch up
    sockaddr_in to = {};
    to.sin_len = sizeof(to);
    to.sin_family = AF_INET;
    to.sin_addr.s_addr = target;
    if (to.sin_addr.s_addr == 0 || (port < 0 && (port = lwip_socket(AF_INET, SOCK_RAW, IPPROTO_ICMP)) < 0))
      continue;
    uint8_t reply;  // only the radio's view of it counts, but unread replies would hold on to memory
    while (lwip_recv(port, &reply, sizeof(reply), MSG_DONTWAIT) > 0) {
    }
    echo.seqno = lwip_htons(lwip_ntohs(echo.seqno) + 1);
    echo.chksum = 0;
    echo.chksum = inet_chksum(&echo, sizeof(echo));
    lwip_sendto(port, &echo, sizeof(echo), MSG_DONTWAIT, reinterpret_cast<sockaddr *>(&to), sizeof(to));
  }
}

uint32_t gateway() {
  esp_netif_ip_info_t addresses;
  esp_netif_t *station = esp_netif_get_handle_from_ifkey("WIFI_STA_DEF");
  return station != nullptr && esp_netif_get_ip_info(station, &addresses) == ESP_OK ? addresses.gw.addr : 0;
}

}  // namespace

bool setup(uint32_t ping) {
  chosen_target = lwip_htonl(ping);
  narrow();
  wifi::global_wifi_component->request_roaming_suppression();  // the radio is deaf while it scans
  queue = xQueueCreate(QUEUE_RECORDS, sizeof(Record));
  return queue != nullptr &&
         xTaskCreate(ping_forever, "wavewarden", PING_STACK_BYTES, nullptr, PING_PRIORITY, nullptr) == pdPASS;
}

Status maintain(bool wanted) {
  wifi_ap_record_t joined = {};
  const bool connected = esp_wifi_sta_get_ap_info(&joined) == ESP_OK;
  if (!connected && !narrowed)
    narrow();
  // Roaming may raise no event, and a reconnection may stop the measuring. Either shows as a silent second.
  if (connected && wanted && (!heard || memcmp(joined.bssid, access_point, sizeof(access_point)) != 0))
    csi_error = start_csi(joined.bssid);
  heard = false;
  target = !(connected && wanted) ? 0 : chosen_target != 0 ? chosen_target : gateway();
  return {overflows, csi_error, CONFIG_IDF_FIRMWARE_CHIP_ID, static_cast<uint8_t>(esp_reset_reason()), joined.rssi};
}

bool take(Record &record) { return xQueueReceive(queue, &record, 0) == pdTRUE; }

}  // namespace esphome::wavewarden::radio

#endif
