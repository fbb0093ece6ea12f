#!/bin/sh
# Drops traffic from the blocklist, replacing both sets in one transaction. Tried with "nft -c" 1.0.6.
# Run it on a timer on the machines that you protect. On the sensor it would turn away the second stage.
set -e
antlion export blocklist > blocklist.txt
{
  echo 'table inet antlion {
    set v4 { type ipv4_addr; }
    set v6 { type ipv6_addr; }
    chain input { type filter hook input priority -1; }
  }
  flush set inet antlion v4; flush set inet antlion v6; flush chain inet antlion input
  add rule inet antlion input ip saddr @v4 drop
  add rule inet antlion input ip6 saddr @v6 drop'
  awk '{ print "add element inet antlion", (/:/ ? "v6" : "v4"), "{", $0, "}" }' blocklist.txt
} | nft -f -
