#!/bin/sh
# Bans the blocklist in CrowdSec. Tried with 1.4.6.
# Run it hourly. A ban lasts even if the address is withdrawn.
set -e
{ echo value; antlion export blocklist; } > antlion.csv
cscli decisions import -i antlion.csv --duration 2h --reason antlion
