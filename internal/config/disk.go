package config

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// The least budget leaves room for the empty tables and one request of the largest size.
const (
	minBudget = 16 << 20
	maxBudget = 1 << 60
)

// Disk says how much history is kept. An age of 0 is no limit.
type Disk struct {
	Budget              int64
	MaxAge, MaxNoiseAge time.Duration
}

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

func parseBudget(text string) (int64, error) {
	unit := strings.TrimLeft(text, "0123456789.")
	n, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	n *= sizeUnits[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || n < minBudget || n > maxBudget {
		return 0, errors.New("want a size of at least 16MiB, such as 500MB or 5GiB")
	}
	return int64(n), nil
}
