package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// maxReplicas is JetStream's limit.
const maxReplicas = 5

// Stream says how a collector creates the fleet's stream, if there is none.
type Stream struct {
	// Replicas is 0 for three on a cluster that has them, and else one.
	Replicas int
	MaxBytes int64
	// MaxAge is 0 for no limit.
	MaxAge time.Duration
}

// CollectorKeys lists the settings of a collector.
func (c Schema) CollectorKeys() []string {
	shared := append(ConsoleKeys(), "console-url", "daily-summary", "honeytoken", "signatures",
		"max-disk", "max-age", "max-noise-age")
	return slices.DeleteFunc(c.Keys(), func(key string) bool {
		group, _, _ := strings.Cut(key, "-")
		return !slices.Contains(shared, key) && !slices.Contains([]string{"nats", "stream", "slack", "alert", "webhook"}, group)
	})
}

// SensorKeys lists the settings of a sensor.
func (c Schema) SensorKeys() []string {
	return slices.DeleteFunc(c.Keys(), func(key string) bool { return strings.HasPrefix(key, "stream-") })
}

// LoadCollector is [Schema.Load] for only the [Schema.CollectorKeys].
func (c Schema) LoadCollector(flags *pflag.FlagSet, environ []string) (Settings, error) {
	s, err := c.load(flags, environ, c.CollectorKeys())
	if err != nil {
		return Settings{}, err
	}
	if s.Fleet.URL == "" {
		return Settings{}, errors.New("a collector needs NATS: give its address, such as --nats tls://nats.example.com:4222")
	}
	return s, cmp.Or(s.checkConsole(), s.checkFeeds())
}

func parseReplicas(text string) (int, error) {
	if strings.EqualFold(text, "auto") {
		return 0, nil
	}
	n, err := parseCount(1, maxReplicas)(text)
	if err != nil {
		return 0, errors.New(`want 1 to 5, or "auto"`)
	}
	return n, nil
}
