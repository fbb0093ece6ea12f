package e2e

import (
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"antlion/internal/personas"
	honeypot "antlion/internal/sensor"
)

// BenchmarkProfile puts the loads of BenchmarkSpeed on a sensor inside the test, where -cpuprofile
// and -memprofile see it.
func BenchmarkProfile(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			l := newLoad(b, startSensorWithin(b), w, w.proof)
			answered, _ := l.send(time.Duration(*turns) * *turn)
			b.ReportMetric(float64(answered), "requests")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func startSensorWithin(b *testing.B) *timedServer {
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	personas.Schema().AddFlags(flags, personas.Schema().Keys()...)
	check(b, flags.Parse(timedFlags(b.TempDir())))
	settings, err := personas.Schema().Load(flags, timedEnv)
	check(b, err)
	s, err := honeypot.Open(b.Context(), honeypot.Config{Settings: settings, Logger: slog.New(slog.DiscardHandler), Exploits: io.Discard})
	check(b, err)
	ended := make(chan error)
	go func() { ended <- s.Run(b.Context()) }()
	b.Cleanup(func() {
		check(b, <-ended)
		check(b, s.Close())
	})
	server := &timedServer{b: b, addrs: map[string]string{}}
	for _, l := range s.Listeners() {
		server.addrs[l.Persona] = l.Addr().String()
	}
	return server
}
