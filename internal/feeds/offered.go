package feeds

import (
	"context"
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/redact"
	"antlion/storage"
)

// excludeOfferedKey excludes a URL that holds a key which came with it, and may be a real one. Only the
// first request to name the URL counts, or any visitor could take someone else's out of the feeds.
func (j *judgement) excludeOfferedKey(ctx context.Context, store *storage.Store, subject storage.FeedSubject) error {
	if j.Type != indicator.URL || !j.listed() {
		return nil
	}
	keys, err := store.FeedOfferedKeys(ctx, subject)
	if _, afterHost, _ := strings.Cut(j.Value, hostOf(j.Indicator)); redact.HoldsKey(afterHost, keys) {
		j.excluded = excludedSecret
	}
	return err
}
