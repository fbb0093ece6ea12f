package alerts

import (
	"context"
	"time"
)

// An alert is something to tell. Slack takes it as a message, and the signed
// webhook, if it is [recordable], as a record.
type alert interface {
	message(Config) message
}

// A channel is one way to reach the operator.
type channel interface {
	traits() channelTraits
	// encode returns an alert as the outbox keeps it.
	encode(alert) ([]byte, error)
	// deliver makes one attempt, and returns the thread that it started, if any.
	deliver(context.Context, attempt) (thread string, failed *failure)
}

type channelTraits struct {
	key, name string        // in the store, and in a sentence
	pace      time.Duration // between messages
	threads   bool          // repeats can go under their first alert
	// guarded says that a program reads it: it gets staging URLs, and no secret of the sensor's.
	guarded bool
}

// An attempt is an encoded alert, and how to post it this time.
type attempt struct {
	body   []byte
	thread string
	bare   bool // the full message was rejected, so send only its text
}

func (c Config) channels() (all []channel) {
	if c.SlackEnabled() {
		all = append(all, newSlackClient(c))
	}
	if c.SignedWebhook.URL != "" {
		all = append(all, newWebhookClient(c))
	}
	return all
}
