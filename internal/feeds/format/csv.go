package format

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"antlion/internal/feeds"
)

func writeCSV(ctx context.Context, e Export, w io.Writer) error {
	err := writeRow(w, "value", "type", "role", "first_seen", "last_seen", "expires", "count", "sensors", "confidence",
		"severity", "blockable", "techniques", "intents", "findings", "cves", "country", "asn", "org", "tlp", "id")
	if err != nil {
		return err
	}
	now := e.Feed.Now()
	for i, err := range e.Feed.Indicators(ctx, feeds.Selection{Query: e.Query}) {
		if err != nil {
			return err
		}
		if !i.Current(now) {
			continue
		}
		when := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
		about := func(kind feeds.TopicKind) string { return strings.Join(topicNames(i, kind), " ") }
		err := writeRow(w, i.Value, string(i.Type), string(i.Role), when(i.FirstSeen), when(i.LastSeen), when(i.Expires),
			strconv.Itoa(i.Count), strconv.Itoa(i.Sensors), strconv.Itoa(i.Confidence), i.Severity.String(), strconv.FormatBool(i.Blockable),
			about(feeds.Technique), about(feeds.Intent), about(feeds.Finding), about(feeds.CVE),
			i.Geo.Country, unlessZero(int(i.Geo.ASN)), i.Geo.Org, e.Feed.TLP, i.ID.String())
		if err != nil {
			return err
		}
		e.Progress()
	}
	return nil
}

func topicNames(i feeds.Indicator, kind feeds.TopicKind) (names []string) {
	for _, topic := range i.Topics {
		if topic.Kind == kind {
			names = append(names, topic.Name)
		}
	}
	return names
}
