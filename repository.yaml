# With config.yaml beside it, this makes the repository one that Home Assistant's app store can add.
name: Wavewarden
