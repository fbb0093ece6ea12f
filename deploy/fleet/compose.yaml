# A collector and its NATS. See docs/fleet.md.
#
#   cd deploy/fleet && ./fleet.sh init nats.example.com && docker compose up -d --build
#
# Without Docker, copy nats.conf and private/ to /etc/nats and set store_dir. Install the package, put this file's
# nats settings in antlion.toml, and add this with "systemctl edit antlion":
#
#   [Service]
#   ExecStart=
#   ExecStart=antlion collect
#   MemoryMax=1G
x-hardened: &hardened
  restart: unless-stopped
  stop_grace_period: 30s
  # The host's firewall then applies to NATS, and the console stays on the host's loopback.
  network_mode: host
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  mem_limit: 1g
  memswap_limit: 1g
  pids_limit: 1024
  ulimits:
    core: 0
    nofile: {soft: 65536, hard: 65536}
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

services:
  nats:
    <<: *hardened
    image: docker.io/library/nats:2.15
    container_name: antlion-nats
    command: ["--config", "/etc/nats/nats.conf"]
    user: "${NATS_USER:?run fleet.sh init first}"
    environment:
      GOMEMLIMIT: 768MiB
    volumes:
      - ./nats.conf:/etc/nats/nats.conf:ro
      - ./private:/etc/nats/private:ro
      - ./stream:/data

  collector:
    <<: *hardened
    build: ../..
    image: localhost/antlion
    container_name: antlion-collector
    command: ["collect"]
    depends_on: [nats]
    # Reaps the worker processes of "docker exec" commands, which would otherwise use up pids_limit.
    init: true
    user: "65532:65532"
    environment:
      ANTLION_NATS: tls://collector@127.0.0.1:4222
      ANTLION_NATS_PASSWORD: ${COLLECTOR_PASSWORD:?run fleet.sh init first}
      ANTLION_NATS_CA: /etc/antlion/nats.crt
      ANTLION_CONSOLE: 127.0.0.1:9190
      # From your shell, or from the file named .env beside this one. Empty means unset.
      ANTLION_MAX_DISK: ${ANTLION_MAX_DISK:-}
      ANTLION_SLACK_WEBHOOK: ${ANTLION_SLACK_WEBHOOK:-}
      ANTLION_SLACK_TOKEN: ${ANTLION_SLACK_TOKEN:-}
      ANTLION_SLACK_CHANNEL: ${ANTLION_SLACK_CHANNEL:-}
      ANTLION_DAILY_SUMMARY: ${ANTLION_DAILY_SUMMARY:-}
      # The one writable place.
      TMPDIR: /data
    volumes:
      - data:/data
      - ./private/nats.crt:/etc/antlion/nats.crt:ro

volumes:
  data:
    name: antlion-collector
