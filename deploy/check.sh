#!/usr/bin/env bash
# Checks the files in deploy/ with the programs that read them. Loads and starts nothing.
# Fails if "systemd-analyze security" rates a unit's exposure over 2.0 of 10. systemd 252 gives the sensor's 1.4.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
PATH="$PATH:/usr/sbin"

fail() { printf 'deploy/check.sh: %s\n' "$*" >&2; exit 1; }

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

shellcheck ./*.sh recipes/*.sh fleet/fleet.sh debian/{postinst,prerm,postrm} ../.ci/run

# The check wants each command to exist, and only warns of an unknown key.
cp ./*.service ./*.timer "$work"
sed -i 's/^ExecStart=antlion /ExecStart=true /' "$work"/*.service
complaints="$(systemd-analyze verify --man=no "$work"/* 2>&1)" || fail "$complaints"
if grep -F antlion <<<"$complaints"; then fail "systemd-analyze has complaints"; fi
for unit in antlion.service antlion-geoip.service; do
    systemd-analyze security --offline=yes --threshold=20 "$work/$unit" | tail -n 1
done

# A fleet, set up in a copy. Two names share a prefix, and revoking one must spare the other.
fleet="$work/deploy/fleet"
mkdir -p "$fleet"
cp fleet/{fleet.sh,nats.conf,sensor.conf.in,compose.yaml} "$fleet"
"$fleet/fleet.sh" init nats.example.com 2001:db8::1
for name in fra fra-1; do "$fleet/fleet.sh" add "$name" >/dev/null 2>&1; done
"$fleet/fleet.sh" revoke fra 2>/dev/null
[[ "$("$fleet/fleet.sh" list)" == fra-1 ]] || fail "fleet.sh revoked the wrong sensor"
for host in nats.example.com 127.0.0.1; do
    if [[ "$host" == 127.* ]]; then option=-verify_ip; else option=-verify_hostname; fi
    openssl verify -CAfile "$fleet/private/nats.crt" "$option" "$host" "$fleet/private/nats.crt" >/dev/null
done
sed -i "s|/etc/nats|$fleet|" "$fleet/nats.conf"
go run github.com/nats-io/nats-server/v2 -t -c "$fleet/nats.conf"

compose=(docker compose)
docker compose version >/dev/null 2>&1 || compose=(docker-compose)
"${compose[@]}" -f compose.yaml config --quiet
(cd "$fleet" && "${compose[@]}" config --quiet)

# nft asks the kernel even for a check, which takes a network namespace of one's own.
if unshare --net nft list tables >/dev/null 2>&1; then
    unshare --net nft -c -f egress.nft
elif unshare --map-root-user --net nft list tables >/dev/null 2>&1; then
    unshare --map-root-user --net nft -c -f egress.nft
else
    echo "egress.nft is NOT checked: that needs nftables in the kernel, and root or user namespaces" >&2
fi
