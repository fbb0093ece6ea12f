package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxPorts bounds the ports of one decoy.
const maxPorts = 32

// A Persona is a decoy, as the settings know it.
type Persona struct {
	Name, Title string
	// DefaultPort is 0 for one that is off unless it is given a port.
	DefaultPort int
	// Ports are filled in by [Schema.Load]. 0 asks the system for a free one, and a decoy without any is off.
	Ports []int
}

func (p Persona) portKey() string { return p.Name + "-port" }

// PortVariable names the variable that gives its ports.
func (p Persona) PortVariable() string { return variableFor(p.portKey()) }

func (s *Settings) portSettings() (rows []setting) {
	for i, p := range s.Personas {
		row := setting{key: p.portKey(), fallback: "off", value: ports(&s.Personas[i].Ports),
			help: "ports of the " + p.Title + " decoy, with commas between, or off; 0 picks a free one"}
		if p.DefaultPort != 0 {
			row.fallback = strconv.Itoa(p.DefaultPort)
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Settings) portKeys() (keys []string) {
	for _, p := range s.Personas {
		keys = append(keys, p.portKey())
	}
	return keys
}

func (s *Settings) isDecoyPort(port int) bool {
	return slices.ContainsFunc(s.Personas, func(p Persona) bool { return slices.Contains(p.Ports, port) })
}

// ports is one value rather than a list, so that a later flag replaces an earlier one.
func ports(field *[]int) value {
	v := one("PORTS", field, orOff(parsePorts))
	v.isPorts = true
	return v
}

func parsePorts(text string) (all []int, err error) {
	errPort := errors.New(`want a port from 0 to 65535, several with commas between, or "off"`)
	for _, item := range splitList(text) {
		port, err := strconv.ParseUint(item, 10, 16)
		if err != nil {
			return nil, errPort
		}
		all = append(all, int(port))
	}
	switch {
	case len(all) == 0:
		return nil, errPort
	case len(all) > maxPorts:
		return nil, fmt.Errorf("want at most %d ports", maxPorts)
	}
	return all, nil
}

// joinPorts writes a TOML array as it would be typed after the flag.
func joinPorts(items []any) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, ",")
}

func (s *Settings) checkPorts() error {
	keys := s.portKeys()
	taken := map[int]string{}
	for i, p := range s.Personas {
		for _, port := range p.Ports {
			switch other, ok := taken[port]; {
			case !ok || port == 0:
				taken[port] = keys[i]
			case other == keys[i]:
				return fmt.Errorf("%s lists %d twice", other, port)
			default:
				return fmt.Errorf("%s and %s are both %d: each decoy needs a port of its own", other, keys[i], port)
			}
		}
	}
	if len(taken) == 0 {
		return fmt.Errorf("every decoy is off: give a port to one of %s", strings.Join(keys, ", "))
	}
	return nil
}

// DecoyTLS says which decoy ports speak TLS. Without Cert the sensor makes its own.
type DecoyTLS struct {
	Ports     []int
	Cert, Key string
}

func (s *Settings) checkTLS() error {
	if (s.TLS.Cert == "") != (s.TLS.Key == "") {
		return errors.New("tls-cert and tls-key go together: give both or neither")
	}
	if s.TLS.Cert != "" && len(s.TLS.Ports) == 0 {
		return errors.New("tls-cert is for the decoy ports in tls-port, and there are none: name one")
	}
	for _, port := range s.TLS.Ports {
		if !s.isDecoyPort(port) {
			keys, last := s.portKeys(), len(s.Personas)-1
			return fmt.Errorf("tls-port %d is no decoy's port: add it to %s or %s",
				port, strings.Join(keys[:last], ", "), keys[last])
		}
	}
	return nil
}
