package config

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// Console says where and how the console is served.
type Console struct {
	// Addr is HOST:PORT, or empty for no console.
	Addr string
	// Hosts are the operator's own names for it.
	Hosts     []string
	Cert, Key string
	// Insecure allows plain HTTP beyond loopback.
	Insecure bool
}

// ConsoleKeys lists the settings of a console without decoys.
func ConsoleKeys() []string {
	return append(FeedPolicyKeys(), "data", "confine", "geoip", "console", "console-host", "console-cert", "console-key", "console-insecure",
		"feeds", "feeds-cert", "feeds-key", "feeds-insecure", "log-format", "log-level")
}

// parseListenAddr takes a bare port to be on loopback.
func parseListenAddr(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = "127.0.0.1:" + text
	}
	host, portText, err := net.SplitHostPort(text)
	if err == nil && host != "" {
		host, err = parseHost(host)
	}
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return "", errors.New(`want an address with a port, such as 127.0.0.1:9190, or "off"`)
	}
	return net.JoinHostPort(host, strconv.FormatUint(port, 10)), nil
}

func (s *Settings) checkConsole() error {
	return s.checkListener("console", "the console", s.Console.Addr, s.Console.Cert, s.Console.Key)
}

func (s *Settings) checkFeeds() error {
	if s.Feeds.Addr == s.Console.Addr && portOf(s.Feeds.Addr) != 0 {
		return fmt.Errorf("feeds and console are both %s: the console's port already serves the feeds, so turn feeds off or give it another", s.Feeds.Addr)
	}
	return s.checkListener("feeds", "the feeds listener", s.Feeds.Addr, s.Feeds.Cert, s.Feeds.Key)
}

func (s *Settings) checkListener(key, name, addr, certFile, keyFile string) error {
	if (certFile == "") != (keyFile == "") {
		return fmt.Errorf("%s-cert and %[1]s-key go together: give both or neither", key)
	}
	if port := portOf(addr); port != 0 && s.isDecoyPort(port) {
		return fmt.Errorf("%s and a decoy both have port %d: %s needs a port of its own", key, port, name)
	}
	return nil
}

// portOf is zero for a listener that is off.
func portOf(addr string) int {
	_, text, _ := net.SplitHostPort(addr)
	port, _ := strconv.Atoi(text)
	return port
}
