// Package natstest runs the real NATS server inside a test, on loopback, with
// the configuration of deploy/fleet. Only tests may import it.
package natstest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"antlion/internal/config"
)

// Collector is the collector's user, which may do anything in the stream's account.
const Collector = "collector"

const (
	account  = "FLEET"
	patience = time.Minute
)

// Options say what to start.
type Options struct {
	Nodes      int      // one, if zero
	Sensors    []string // each gets a credential
	MaxPayload int      // the server's default, if zero
	// Plain leaves out deploy/fleet, and so TLS, accounts and passwords.
	Plain bool
	// Unsynced has the server sync its disk once a second, instead of before each acknowledgement.
	Unsynced bool
}

// A Cluster is one server or several. It stops when the test ends.
type Cluster struct {
	t       testing.TB
	options Options
	dir     string
	nodes   []*node
}

type node struct {
	name            string
	port, routePort int
	server          *server.Server // nil while stopped
}

// Start returns once JetStream is ready. It creates no stream.
func Start(t testing.TB, options Options) *Cluster {
	t.Helper()
	c := &Cluster{t: t, options: options, dir: t.TempDir()}
	for i := range cmp.Or(options.Nodes, 1) {
		c.nodes = append(c.nodes, &node{name: string(rune('a' + i)), port: freePort(), routePort: freePort()})
	}
	c.writeFiles()
	t.Cleanup(func() {
		for i := range c.nodes {
			c.Stop(i)
		}
	})
	for i := range c.nodes {
		c.Restart(i)
	}
	if len(c.nodes) > 1 {
		c.find("a leader that knows every node", func(s *server.Server) bool {
			return s.JetStreamIsLeader() && len(s.JetStreamClusterPeers()) == len(c.nodes)
		})
	}
	return c
}

// Stop ends a node, counted from zero, and keeps its data.
func (c *Cluster) Stop(i int) {
	if n := c.nodes[i]; n.server != nil {
		n.server.Shutdown()
		n.server.WaitForShutdown()
		n.server = nil
	}
}

// Restart starts a node again, with the same ports and data.
func (c *Cluster) Restart(i int) {
	c.t.Helper()
	c.Stop(i)
	n := c.nodes[i]
	options, err := server.ProcessConfigFile(c.configFile(n))
	c.check(err)
	options.NoSigs, options.NoLog = true, true
	n.server, err = server.NewServer(options)
	c.check(err)
	n.server.Start()
	if !n.server.ReadyForConnections(patience) {
		c.t.Fatalf("NATS did not start on port %d", n.port)
	}
}

// Leader waits for the stream to have a leader, and returns its node.
func (c *Cluster) Leader(stream string) int {
	c.t.Helper()
	return c.find("a leader of "+stream, func(s *server.Server) bool {
		name := account
		if c.options.Plain {
			name = server.DEFAULT_GLOBAL_ACCOUNT
		}
		if len(c.nodes) > 1 {
			return s.JetStreamIsStreamLeader(name, stream)
		}
		owner, err := s.LookupAccount(name)
		return err == nil && owner.JetStreamUsage().Streams > 0
	})
}

// SetSensors replaces the sensors that have a credential, and has the servers reload their configuration.
func (c *Cluster) SetSensors(names ...string) {
	c.t.Helper()
	c.options.Sensors = names
	c.writeSensors()
	for _, n := range c.nodes {
		if n.server != nil {
			// NATS 2.15 starts a new account's imports only at the second reload.
			c.check(n.server.Reload())
			c.check(n.server.Reload())
		}
	}
}

// Fleet gives the settings of a sensor, or of [Collector].
func (c *Cluster) Fleet(user string) config.Fleet {
	if c.options.Plain {
		return config.Fleet{URL: c.urls("nats://")}
	}
	return config.Fleet{URL: c.urls("tls://" + user + "@"), Password: password(user), CA: c.private("nats.crt")}
}

// Flags gives what "antlion serve" needs to be that sensor, or "antlion collect" to be [Collector]. The password is in the URL.
func (c *Cluster) Flags(user string) []string {
	flags := []string{"--nats", c.urls("nats://")}
	if !c.options.Plain {
		flags = []string{"--nats", c.urls("tls://" + user + ":" + password(user) + "@"), "--nats-ca", c.private("nats.crt")}
	}
	if user != Collector {
		flags = append(flags, "--name", user)
	}
	return flags
}

// Dial connects a bare client with that user's credential. It is closed when the test ends.
func (c *Cluster) Dial(user string, extra ...nats.Option) (*nats.Conn, error) {
	options := []nats.Option{nats.CustomInboxPrefix("_INBOX." + user), nats.Timeout(patience)}
	if !c.options.Plain {
		options = append(options, nats.UserInfo(user, password(user)), nats.RootCAs(c.private("nats.crt")))
	}
	conn, err := nats.Connect(c.urls("nats://"), slices.Concat(options, extra)...)
	if err == nil {
		c.t.Cleanup(conn.Close)
	}
	return conn, err
}

// Connect is Dial for a connection that must succeed.
func (c *Cluster) Connect(user string, extra ...nats.Option) *nats.Conn {
	c.t.Helper()
	conn, err := c.Dial(user, extra...)
	c.check(err)
	return conn
}

func (c *Cluster) urls(prefix string) string {
	var urls []string
	for _, n := range c.nodes {
		urls = append(urls, prefix+loopback(n.port))
	}
	return strings.Join(urls, ",")
}

func (c *Cluster) find(what string, is func(*server.Server) bool) int {
	c.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if i := slices.IndexFunc(c.nodes, func(n *node) bool { return n.server != nil && is(n.server) }); i >= 0 {
			return i
		}
	}
	c.t.Fatalf("NATS is still without %s", what)
	return -1
}

func (c *Cluster) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
