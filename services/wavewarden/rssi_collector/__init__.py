"""rssi-collector: BLE readings from any scanner, aligned into one tuple per tag and second."""
