package doctor

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"antlion/alerts"
	"antlion/internal/store/retention"
)

const (
	day      = 24 * time.Hour
	oldGeoIP = 60 * day
	mebibyte = 1 << 20
	// With less than minFree, writes are about to fail.
	minFree = 64 * mebibyte
)

func size(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/mebibyte) }

// checkDisk takes a budget of zero to be none.
func checkDisk(v retention.Vitals, budget int64) Check {
	used := size(v.DatabaseBytes) + " used"
	if budget > 0 {
		used += " of a budget of " + size(budget)
	}
	used += ", " + size(v.FreeBytes) + " free"
	switch {
	case v.FreeBytes < minFree:
		return Check{"disk", Fail, used, "Free space on the data folder's disk, or lower --max-disk."}
	case budget == 0:
		return Check{"disk", Warn, used + ", and no budget", "Set --max-disk, or visitors can fill the disk."}
	case v.DatabaseBytes > budget+budget/10:
		return Check{"disk", Warn, used, "Old events are removed to meet the budget. If it stays over, end any sqlite3 shell on the database, or raise --max-disk."}
	case v.DatabaseBytes+v.FreeBytes < budget:
		return Check{"disk", Warn, used + ": the disk is smaller than the budget", "Lower --max-disk, or give the data folder more room."}
	}
	return Check{"disk", OK, used, ""}
}

func checkGeoIP(built, now time.Time) Check {
	const fix = `Run "antlion geoip update" with the same --data, once a month. The sensor loads new files by itself.`
	if built.IsZero() {
		return Check{"geoip", Warn, "there is no GeoIP file, so visitors are not located", fix}
	}
	age := now.Sub(built)
	detail := fmt.Sprintf("the oldest file in use was built %d days ago", age/day)
	if age > oldGeoIP {
		return Check{"geoip", Warn, detail, fix}
	}
	return Check{"geoip", OK, detail, ""}
}

func checkSignatures(own *Signatures) []Check {
	if own == nil {
		return nil
	}
	check := Check{"signatures", OK, fmt.Sprintf("%d added to the shipped ones", own.Added), ""}
	if own.BadFiles > 0 {
		check.Status, check.Detail = Warn, fmt.Sprintf("%s; bad files skipped: %d", check.Detail, own.BadFiles)
		check.Fix = `Run "antlion signatures" with the same --signatures to name them. Mend them and restart.`
	}
	return []Check{check}
}

func checkChannels(channels []alerts.ChannelStatus, waiting int64) (checks []Check) {
	if len(channels) == 0 {
		return []Check{{"slack", Warn, "no alerts are sent", "Set ANTLION_SLACK_WEBHOOK, or ANTLION_WEBHOOK_URL with ANTLION_WEBHOOK_SECRET, and restart the sensor."}}
	}
	for _, c := range channels {
		check := Check{c.Channel, OK, "last delivered at " + c.LastDelivery.Format(time.RFC3339), ""}
		if c.Trouble != "" {
			check = Check{c.Channel, Fail, fmt.Sprintf("%s (%d in the outbox)", c.Trouble, waiting),
				"Check the channel's settings and that the firewall lets the sensor reach it. Restart the sensor after changing a setting; waiting alerts are kept."}
		} else if c.Delivered == 0 {
			check = Check{c.Channel, Warn, "set up, but nothing has been sent since the start", `Run "antlion doctor --test-alert" to send a message.`}
		}
		checks = append(checks, check)
	}
	return checks
}

func checkConfinement(restraints []Restraint) (checks []Check) {
	for _, r := range restraints {
		check := Check{"confinement", OK, r.Name + " is on", ""}
		if !r.On {
			check = Check{"confinement", Warn, r.Name + " is off: " + r.Why,
				"Leave --confine on, and use a Linux kernel and container runtime that allow " + r.Name + "."}
		}
		checks = append(checks, check)
	}
	return checks
}

// checkBind goes by the addresses alone: only a machine outside could test the way in.
func checkBind(ports []Port) Check {
	i := slices.IndexFunc(ports, func(p Port) bool { return !p.Addr.Addr().IsLoopback() })
	if i < 0 {
		return Check{"bind", Warn, "only this machine can reach the decoys", "Start the sensor with --bind :: (or 0.0.0.0 for IPv4 only), unless a proxy on this machine passes visitors on."}
	}
	const untested = "; firewalls on the way in are not tested"
	switch addr := ports[i].Addr.Addr().Unmap(); {
	case addr == netip.IPv4Unspecified():
		return Check{"bind", OK, "the decoys listen on every IPv4 address, and not on IPv6 as with --bind ::" + untested, ""}
	case addr.IsUnspecified():
		return Check{"bind", OK, "the decoys listen on every address" + untested, ""}
	case addr.IsPrivate() || addr.IsLinkLocalUnicast():
		return Check{"bind", Warn, fmt.Sprintf("the decoys listen only on the private address %s", addr), "Forward public ports to it, or start the sensor with --bind :: for every address."}
	default:
		return Check{"bind", OK, "the decoys listen on " + addr.String() + untested, ""}
	}
}

func checkSources(only netip.Addr) Check {
	if !only.IsValid() {
		return Check{"sources", OK, "no sign that visitors' addresses are hidden", ""}
	}
	return Check{"sources", Warn, "every recent request comes from the private address " + only.String() + ", so Docker or a proxy is probably hiding the visitors",
		"Name the proxy with --trusted-proxy and have it send X-Forwarded-For or the PROXY protocol, or give the container the host's network."}
}
