// Package fleet connects a sensor or a collector to NATS.
package fleet

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"antlion/internal/config"
	"antlion/internal/fleet/wire"
)

const (
	connectTimeout = 5 * time.Second
	// A link that died without a word is noticed after three of these.
	pingInterval = 20 * time.Second
	// The wait between two attempts doubles from the first to the longest.
	firstWait, longestWait = 100 * time.Millisecond, 10 * time.Second
	// repeatInterval is how often a trouble that lasts is logged again.
	repeatInterval = 10 * time.Minute
)

// Check finds what is wrong with the settings and their files, without using the network.
func Check(settings config.Fleet, name string) error {
	_, err := optionsFor(settings, name)
	return err
}

// Connect tries each server once before it returns, and then goes on trying for ever,
// so the connection may not be up yet. It fails only for what [Check] finds.
func Connect(settings config.Fleet, name string, logger *slog.Logger, extra ...nats.Option) (*nats.Conn, error) {
	options, err := optionsFor(settings, name)
	if err != nil {
		return nil, err
	}
	log := &connectionLog{logger: logger, told: map[string]time.Time{}}
	options = append(options, nats.ConnectHandler(log.connected), nats.ReconnectHandler(log.connected), OnTrouble(log.trouble))
	conn, err := nats.Connect(Servers(settings), append(options, extra...)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	return conn, nil
}

// Backoff returns how long to wait after so many failures in a row. It varies,
// so that a fleet does not come back all at once.
func Backoff(failures int) time.Duration {
	wait := min(firstWait<<min(max(failures-1, 0), 16), longestWait)
	return wait/2 + rand.N(wait/2) //nolint:gosec // no secret depends on it
}

func optionsFor(settings config.Fleet, name string) ([]nats.Option, error) {
	s, err := parseServers(settings.URL)
	if err = cmp.Or(err, wire.CheckName(name)); err != nil {
		return nil, err
	}
	options := []nats.Option{
		nats.Name(name), nats.CustomInboxPrefix("_INBOX." + name), nats.Timeout(connectTimeout), nats.PingInterval(pingInterval),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(), nats.CustomReconnectDelay(Backoff),
		nats.NoCallbacksAfterClientClose(),
	}
	if s.tls || s.remote && !settings.Insecure || settings.CA != "" || settings.Cert != "" {
		options = append(options, nats.Secure(&tls.Config{MinVersion: tls.VersionTLS12}))
	} else if !settings.Insecure {
		// A server on loopback may name others that are not.
		options = append(options, nats.IgnoreDiscoveredServers())
	}
	if (settings.Cert == "") != (settings.Key == "") {
		return nil, errors.New("nats-cert and nats-key go together")
	}
	if settings.Cert != "" {
		options = append(options, nats.ClientCert(settings.Cert, settings.Key))
	}
	if settings.CA != "" {
		options = append(options, nats.RootCAs(settings.CA))
	}
	credential, err := credentialOf(settings, s)
	if err != nil {
		return nil, err
	}
	options = append(options, credential)
	// An option reads its files when it is applied.
	var trial nats.Options
	for _, option := range options {
		if err := option(&trial); err != nil {
			return nil, err
		}
	}
	return options, nil
}

func credentialOf(settings config.Fleet, s servers) (nats.Option, error) {
	password, hasPassword := s.user.Password()
	switch {
	case settings.Creds != "" && settings.NKey != "", s.user != nil && settings.Creds+settings.NKey != "":
		return nil, errors.New("give only one of nats-creds, nats-nkey and a user in the NATS address")
	case settings.Password != "" && s.user == nil:
		return nil, errors.New("nats-password needs a user in the address, as in tls://USER@HOST:4222")
	case settings.Creds != "":
		if text, err := os.ReadFile(settings.Creds); err != nil {
			return nil, fmt.Errorf("nats-creds: %w", err)
		} else if !strings.Contains(string(text), "USER JWT") {
			return nil, fmt.Errorf("nats-creds: %s holds no user JWT; for a seed alone, use nats-nkey", settings.Creds)
		}
		return nats.UserCredentials(settings.Creds), nil
	case settings.NKey != "":
		option, err := nats.NkeyOptionFromSeed(settings.NKey)
		if err != nil {
			return nil, fmt.Errorf("nats-nkey: %s: %w", settings.NKey, err)
		}
		return option, nil
	case settings.Password != "" || hasPassword:
		return nats.UserInfo(s.user.Username(), cmp.Or(settings.Password, password)), nil
	}
	// To NATS, a user alone is a token. With no user this sets nothing.
	return nats.Token(s.user.Username()), nil
}

// OnTrouble adds report to the functions that are called at each failure of a connection.
func OnTrouble(report func(error)) nats.Option {
	also := func(earlier nats.ConnErrHandler) nats.ConnErrHandler {
		return func(conn *nats.Conn, err error) {
			if earlier != nil {
				earlier(conn, err)
			}
			if err != nil {
				report(err)
			}
		}
	}
	return func(o *nats.Options) error {
		earlier := o.AsyncErrorCB
		o.DisconnectedErrCB, o.ReconnectErrCB = also(o.DisconnectedErrCB), also(o.ReconnectErrCB)
		o.AsyncErrorCB = func(conn *nats.Conn, sub *nats.Subscription, err error) {
			if earlier != nil {
				earlier(conn, sub, err)
			}
			report(err)
		}
		return nil
	}
}

// A connectionLog tells of each kind of trouble once in a while, however often it is met.
type connectionLog struct {
	logger *slog.Logger
	mu     sync.Mutex
	told   map[string]time.Time
}

func (l *connectionLog) connected(conn *nats.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.told)
	l.logger.Info("connected to NATS", "server", conn.ConnectedAddr())
}

func (l *connectionLog) trouble(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t := TroubleOf(err); time.Since(l.told[t.Kind]) > repeatInterval {
		l.told[t.Kind] = time.Now()
		l.logger.Warn(t.Advice, "error", err)
	}
}
