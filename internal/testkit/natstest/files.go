package natstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

func password(user string) string { return "password-of-" + user }

func loopback(port int) string { return fmt.Sprintf("127.0.0.1:%d", port) }

var portsTried atomic.Int32

// freePort stays below the ports that the system hands out, so that nothing takes a stopped node's.
// Each process starts in a range of its own.
func freePort() int {
	const first, count, perProcess = 20000, 12000, 100
	for {
		port := first + (os.Getpid()*perProcess+int(portsTried.Add(1)))%count
		if socket, err := net.Listen("tcp", loopback(port)); err == nil {
			_ = socket.Close()
			return port
		}
	}
}

func (c *Cluster) private(name string) string { return filepath.Join(c.dir, "private", name) }

func (c *Cluster) configFile(n *node) string { return filepath.Join(c.dir, n.name+".conf") }

func (c *Cluster) write(path, text string) { c.check(os.WriteFile(path, []byte(text), 0o600)) }

// example reads a file of deploy/fleet, which is above the folder of whichever test is running.
func (c *Cluster) example(name string) string {
	dir, err := os.Getwd()
	c.check(err)
	for ; ; dir = filepath.Dir(dir) {
		text, err := os.ReadFile(filepath.Join(dir, "deploy", "fleet", name))
		if err == nil || dir == filepath.Dir(dir) {
			c.check(err)
			return string(text)
		}
	}
}

// writeFiles does what deploy/fleet/fleet.sh does, without needing a shell or OpenSSL.
func (c *Cluster) writeFiles() {
	c.check(os.Mkdir(c.private(""), 0o700))
	c.writeCertificate()
	c.write(c.private("collector.conf"), fmt.Sprintf("collector_password: %q\n", password(Collector)))
	c.writeSensors()
	for _, n := range c.nodes {
		c.write(c.configFile(n), c.configuration(n))
	}
}

func (c *Cluster) writeSensors() {
	var accounts strings.Builder
	for _, name := range c.options.Sensors {
		accounts.WriteString(strings.NewReplacer("@NAME@", name, "@PASSWORD@", password(name)).Replace(c.example("sensor.conf.in")))
	}
	c.write(c.private("sensors.conf"), accounts.String())
}

func (c *Cluster) configuration(n *node) string {
	text := `jetstream {store_dir: "/data"}` + "\n"
	if !c.options.Plain {
		text = c.example("nats.conf")
	}
	if c.options.Unsynced {
		text = strings.Replace(text, "sync_interval: always", `sync_interval: "1s"`, 1)
	}
	// Of two values for a key, the later holds.
	text += fmt.Sprintf("listen: %q\nserver_name: %q\n", loopback(n.port), n.name)
	if c.options.MaxPayload > 0 {
		text += fmt.Sprintf("max_payload: %d\n", c.options.MaxPayload)
	}
	if len(c.nodes) > 1 {
		var routes []string
		for _, other := range c.nodes {
			routes = append(routes, fmt.Sprintf(`"nats://%s"`, loopback(other.routePort)))
		}
		text += fmt.Sprintf(`cluster {
  name: antlion
  listen: %q
  routes: [%s]
  no_advertise: true
  tls {cert_file: "/etc/nats/private/nats.crt", key_file: "/etc/nats/private/nats.key", ca_file: "/etc/nats/private/nats.crt", timeout: 10}
}
`, loopback(n.routePort), strings.Join(routes, ", "))
	}
	return strings.NewReplacer("/etc/nats", c.dir, `"/data"`, fmt.Sprintf("%q", filepath.Join(c.dir, n.name))).Replace(text)
}

func (c *Cluster) writeCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	c.check(err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	template.Subject.CommonName = "natstest"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	c.check(err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	c.check(err)
	c.write(c.private("nats.crt"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	c.write(c.private("nats.key"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
}
