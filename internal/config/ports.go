package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxPorts bounds the ports of one decoy.
const maxPorts = 32

// ports is one value rather than a list, so that a later flag replaces an earlier one.
func ports(field *[]int) value {
	v := one("PORTS", field, parsePorts)
	v.isPorts = true
	return v
}

func parsePorts(text string) (all []int, err error) {
	if strings.EqualFold(text, "off") {
		return nil, nil
	}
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
	keys := []string{"litellm-port", "agenta-port", "smolagents-port"}
	taken := map[int]string{}
	for i, ports := range [][]int{s.LiteLLMPorts, s.AgentaPorts, s.SmolagentsPorts} {
		for _, port := range ports {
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
