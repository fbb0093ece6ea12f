# Reads the file that this command keeps writing. See docs/feeds.md.
#   antlion export ecs --follow --cursor ecs.cursor --out /var/log/antlion/events.ndjson
sources:
  antlion_file: {type: file, include: [/var/log/antlion/events.ndjson], max_line_bytes: 10485760}
transforms:
  antlion: {type: remap, inputs: [antlion_file], source: ". = object!(parse_json!(.message))"}
