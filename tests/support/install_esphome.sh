#!/usr/bin/env bash
# Installs the pinned ESPHome in an environment of its own, where tests/esphome looks for it.
#
# Settings (environment): ESPHOME_PYTHON (3.12 to 3.14; otherwise PATH, then conda-forge).
# Needs Linux, uv and flock. The host build also needs g++ and OpenSSL's headers (libssl-dev).
set -euo pipefail

version=2026.10.0
caches=${XDG_CACHE_HOME:-$HOME/.cache}
cache=$caches/wavewarden-esphome
venv=$cache/venv-$version

suits() { "$1" -c 'import sys; sys.exit(not (3, 12) <= sys.version_info < (3, 15))' 2>/dev/null; }

pick_python() {
    local candidate
    for candidate in "${ESPHOME_PYTHON:-}" {"$caches/ha-e2e","$cache"}/python/bin/python python3.{14,13,12}; do
        if [[ -n $candidate ]] && suits "$candidate"; then command -v "$candidate"; return; fi
    done
    micromamba create -q -y -p "$cache/python" -c conda-forge 'python=3.14' >&2
    echo "$cache/python/bin/python"
}

mkdir -p "$cache"
exec 9>"$cache/install.lock"
flock 9
[[ -f $venv/.complete ]] && exit 0
python=$(pick_python)
uv venv -q --clear -p "$python" "$venv"
uv pip install -q -p "$venv" "esphome==$version"
touch "$venv/.complete"
