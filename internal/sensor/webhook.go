package sensor

import (
	"context"
	"log/slog"
	"time"

	"antlion/alerts"
	"antlion/capture"
	"antlion/internal/feeds"
)

// maxGuardWait is how long an alert waits for a worker to redact its payloads.
const maxGuardWait = 2 * time.Second

// guardOf holds the signed webhook to the policy of the feeds.
func guardOf(feed *feeds.Feed, logger *slog.Logger) alerts.Guard {
	return alerts.Guard{
		Reload: feed.Redactor.Reload, Text: feed.Redactor.Safe, Fetchable: feed.Fetchable, Allowed: feed.Allows,
		Request: func(e *capture.Event) (string, []capture.Payload) {
			ctx, cancel := context.WithTimeout(context.Background(), maxGuardWait)
			defer cancel()
			safe, err := feed.Redactor.Request(ctx, e)
			if err != nil {
				logger.Warn("a payload is withheld from the webhook for want of a worker", "event", e.ID, "error", err)
			}
			return safe.Head, safe.Payloads
		},
	}
}
