package alerts

import (
	"context"
	"strings"

	"antlion/capture"
)

// sensorsOf counts the sensors that have seen a subject. It gives zero for a finding, and outside a fleet.
func (p *pass) sensorsOf(ctx context.Context, key string) (int, error) {
	var payload capture.Hash
	family, isFamily := strings.CutPrefix(key, familyKey)
	if !isFamily {
		hash, isPayload := strings.CutPrefix(key, payloadKey)
		if family = ""; !isPayload {
			return 0, nil
		}
		if err := payload.UnmarshalText([]byte(hash)); err != nil {
			return 0, err
		}
	}
	scope, err := p.sensors.Scope(ctx)
	if err != nil || !scope.Fleet {
		return 0, err
	}
	names, err := p.sensors.OfFamily(ctx, family, payload)
	return len(names), err
}

func seenBy(sensors int) string {
	if sensors == 0 {
		return ""
	}
	return "; seen by " + count(sensors, "sensor")
}
