# Reads the file that this command keeps writing. See docs/feeds.md.
#   antlion export ecs --follow --cursor ecs.cursor --out /var/log/antlion/events.ndjson
filebeat.inputs:
  - type: filestream
    id: antlion
    paths: [/var/log/antlion/events.ndjson]
    parsers:
      - ndjson: {target: "", overwrite_keys: true}
