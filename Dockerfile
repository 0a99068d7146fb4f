# Compose builds the stage `service`, and Home Assistant's Supervisor the last one.
# The base may be any Debian with Python 3.11 or newer and its venv module.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY schemas/wavewarden_schemas schemas/wavewarden_schemas
COPY services services
COPY home-assistant/blueprints home-assistant/blueprints
# Only the demo embeds a broker, and nothing is installed later.
RUN python3 -m venv /opt/wavewarden \
 && . /opt/wavewarden/bin/activate \
 && pip install --quiet --no-cache-dir --no-compile --constraint constraints.txt '.[ble]' \
 && pip uninstall --quiet --yes iotcore pip setuptools \
 && find /opt/wavewarden -type d -name tests -prune -exec rm -r {} + \
 && python -m compileall -q -j 0 /opt/wavewarden/lib

FROM ${BASE} AS service
COPY --from=build /opt/wavewarden /opt/wavewarden
# The file system is read-only, so Python could never cache the bytecode that slim images leave out.
RUN python3 -m compileall -q -j 0 -x 'site-packages|lib2to3|idlelib|/test/' \
      "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
 && useradd --uid 1000 --no-create-home --home-dir /tmp wavewarden \
 && install -d -o wavewarden -g wavewarden -m 700 /data
# For compose's console and backups, /all-data joins the four services' volumes into one data folder.
RUN for part in alarm motion tags walks; do \
      install -d -o wavewarden -g wavewarden -m 700 /all-data /volumes/$part /volumes/$part/$part \
      && ln -s /volumes/$part/$part /all-data/$part || exit 1; \
    done
ENV PATH=/opt/wavewarden/bin:$PATH \
    WAVEWARDEN_CONFIG=/config/wavewarden.yaml \
    WAVEWARDEN_DATA_DIR=/data \
    WAVEWARDEN_HEARTBEAT_FILE=/tmp/heartbeat
USER 1000:1000
WORKDIR /data
# Starting Python would cost more than an idle service uses between two checks.
HEALTHCHECK --interval=5s --timeout=5s --retries=2 --start-period=30s \
  CMD find "$WAVEWARDEN_HEARTBEAT_FILE" -newermt '10 seconds ago' | grep -q .
ENTRYPOINT ["wavewarden"]
CMD ["run"]

FROM service AS app
# Supervisor gives an app's options, folders and serial devices to root alone.
USER 0:0
CMD ["app", "run"]
