package webserver

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"os"
	"sync"
)

// A certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string
	logger            *slog.Logger

	mu              sync.Mutex
	certPEM, keyPEM []byte
	pair            *tls.Certificate
	failing         bool
}

// FollowCertificate loads a pair for a listener of another kind. It returns the
// function for [tls.Config.GetCertificate], and the certificate as it is now.
func FollowCertificate(certFile, keyFile string, logger *slog.Logger) (func(*tls.ClientHelloInfo) (*tls.Certificate, error), *x509.Certificate, error) {
	c := &certificate{certFile: certFile, keyFile: keyFile, logger: logger}
	if err := c.reload(); err != nil {
		return nil, nil, err
	}
	return c.current, c.pair.Leaf, nil
}

// reload compares contents, which costs little beside a handshake. A copy can keep the old file times.
func (c *certificate) reload() error {
	certPEM, certErr := os.ReadFile(c.certFile)
	keyPEM, keyErr := os.ReadFile(c.keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return err
	}
	if c.pair != nil && bytes.Equal(certPEM, c.certPEM) && bytes.Equal(keyPEM, c.keyPEM) {
		return nil
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err == nil {
		c.certPEM, c.keyPEM, c.pair = certPEM, keyPEM, &pair
	}
	return err
}

// current keeps the last good pair while a renewal is half written.
func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.reload()
	if err != nil && !c.failing {
		c.logger.Warn("cannot load the changed certificate, so the earlier one is kept", "file", c.certFile, "error", err)
	}
	c.failing = err != nil
	return c.pair, nil
}
