package config

import (
	"errors"
	"fmt"
	"strings"
)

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
