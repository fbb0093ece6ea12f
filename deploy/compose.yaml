# A sensor that is open to the network. See docs/deploy.md.
#
#   docker compose -f deploy/compose.yaml up -d --build
#
# The image has no shell, and runs as user 65532, which must own a folder mounted on /data. It sets ANTLION_BIND and
# ANTLION_DATA, so a file of settings cannot change those two. Podman and Buildah keep its health check only with
# --format docker. To publish the console's port in a trial, set ANTLION_CONSOLE=0.0.0.0:9190 and
# ANTLION_CONSOLE_INSECURE=true.
services:
  antlion:
    build: ..
    image: localhost/antlion
    container_name: antlion
    restart: unless-stopped
    stop_grace_period: 30s
    # Reaps the worker processes of "docker exec" commands, which would otherwise use up pids_limit.
    init: true

    # Published ports can replace a visitor's address with the gateway's, above all for IPv6,
    # and bypass the host's firewall. On the host's network neither happens, and egress.nft applies.
    network_mode: host
    environment:
      ANTLION_BIND: "::" # IPv4 and IPv6
      ANTLION_CONSOLE: 127.0.0.1:9190
      # From your shell, or from a file named .env beside this one. Empty means unset.
      ANTLION_NAME: ${ANTLION_NAME:-}
      ANTLION_PUBLIC_ADDRESS: ${ANTLION_PUBLIC_ADDRESS:-}
      ANTLION_SLACK_WEBHOOK: ${ANTLION_SLACK_WEBHOOK:-}
      ANTLION_SLACK_TOKEN: ${ANTLION_SLACK_TOKEN:-}
      ANTLION_SLACK_CHANNEL: ${ANTLION_SLACK_CHANNEL:-}
      ANTLION_DAILY_SUMMARY: ${ANTLION_DAILY_SUMMARY:-}
      # In a fleet, with the mount below. See docs/fleet.md.
      ANTLION_NATS: ${ANTLION_NATS:-}
      ANTLION_NATS_PASSWORD: ${ANTLION_NATS_PASSWORD:-}
      ANTLION_NATS_CA: ${ANTLION_NATS_CA:-}
      # The one writable place.
      TMPDIR: /data
    volumes:
      - data:/data
      # - /etc/antlion/nats.crt:/etc/antlion/nats.crt:ro

    user: "65532:65532"
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 512m
    memswap_limit: 512m
    pids_limit: 1024
    ulimits:
      core: 0
      nofile: {soft: 65536, hard: 65536}
    logging:
      driver: json-file
      options: {max-size: 10m, max-file: "3"}

volumes:
  data:
    name: antlion
