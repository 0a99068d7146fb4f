"""csi-collector: from the bytes that radios send to windows of amplitudes."""
