package config

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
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
	return []string{"data", "geoip", "console", "console-host", "console-cert", "console-key", "console-insecure"}
}

// LoadConsole is [Load] for only the [ConsoleKeys].
func LoadConsole(flags *pflag.FlagSet, environ []string) (Settings, error) {
	s, err := load(flags, environ, ConsoleKeys())
	if err != nil {
		return Settings{}, err
	}
	return s, s.checkConsole()
}

// parseListenAddr takes a bare port to be on loopback.
func parseListenAddr(text string) (string, error) {
	if strings.EqualFold(text, "off") {
		return "", nil
	}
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
	if (s.Console.Cert == "") != (s.Console.Key == "") {
		return errors.New("console-cert and console-key go together: give both or neither")
	}
	_, portText, _ := net.SplitHostPort(s.Console.Addr)
	port, _ := strconv.Atoi(portText) // zero if the console is off
	if port != 0 && slices.Contains(slices.Concat(s.LiteLLMPorts, s.AgentaPorts, s.SmolagentsPorts), port) {
		return fmt.Errorf("console and a decoy both have port %d: the console needs a port of its own", port)
	}
	return nil
}
