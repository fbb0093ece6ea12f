package search_test

import (
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/testkit/storetest"
	"antlion/storage"
)

// BenchmarkSearch reads the first 50 matches among a million events, half of
// which carry one of 100,000 payloads of 600 bytes. A quarter have a run.
func BenchmarkSearch(b *testing.B) {
	s := storetest.New(b)
	s.Exec(strings.Join([]string{
		`CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
			SELECT i FROM n`,
		`INSERT INTO listeners VALUES (1, 'north', 'litellm', x'', 4000)`,
		`INSERT INTO outcomes VALUES (1, 'benign', 0, '[]', '', '[]', '', 0, 'use', '[]', 0, 0, '[]', '')`,
		`INSERT INTO fields VALUES (1, 'body')`,
		`INSERT INTO sources SELECT i, randomblob(16), iif(i % 100, 'US', 'SE'), '', 0, 0, i, '' FROM n LIMIT 10000`,
		`INSERT INTO heads SELECT i, randomblob(32), 'GET', '/' || i, '/' || i, '', '', hex(randomblob(100))
			FROM n LIMIT 10000`,
		`INSERT INTO blobs SELECT i, randomblob(32), hex(randomblob(300)) FROM n LIMIT 100000`,
		`INSERT INTO payloads (id, sha256, size, first_seen, last_seen) SELECT id, sha256, 600, 0, id FROM blobs`,
		`INSERT INTO payload_texts SELECT id, data FROM blobs`,
		`INSERT INTO payload_search SELECT id, lower(data) FROM blobs`,
		`INSERT INTO payload_labels SELECT 'technique', 'frame-walk', id FROM payloads WHERE id % 10 = 0`,
		`INSERT INTO events (id, time, visit, listener, source, source_port, head, body, truncated, status, reply_date,
			outcome)
			 SELECT unhex(format('%032x', i)), i, (i - 1) / 20 + 1, 1, i % 10000 + 1, 1, i % 10000 + 1,
			iif(i % 2, i / 2 % 100000 + 1, NULL), 0, 200, 0, 1 FROM n`,
		`INSERT INTO visits SELECT visit, visit % 10000, min(time), max(time), count(*), NULL FROM events
			GROUP BY visit`,
		`INSERT INTO gaps SELECT i, 'shell', 'tool' || i, NULL FROM n LIMIT 1000`,
		`INSERT INTO event_gaps SELECT i, i / 20 % 1000 + 1 FROM n WHERE i % 20 = 0`,
		`INSERT INTO event_payloads SELECT seq, 0, body, 1 FROM events WHERE body IS NOT NULL`,
		`INSERT INTO payload_labels SELECT 'indicator', 'http://host' || id, id FROM payloads WHERE id % 4 = 0`,
		`INSERT INTO payload_labels SELECT 'intent', 'download', id FROM payloads WHERE id % 4 = 0`,
		`INSERT INTO runs SELECT id, sha256, '{}' FROM payloads WHERE id % 2 = 0`,
		`INSERT INTO run_indicators SELECT id, 'http://host' || id FROM runs WHERE id % 4 = 0`,
		`INSERT INTO event_runs SELECT seq, body FROM events WHERE body % 2 = 0`,
		`INSERT INTO event_models SELECT seq, 'model' || (seq % 50) FROM events WHERE seq % 10 = 0`,
	}, ";"))
	for _, text := range []string{
		"", "country:SE", "is:benign", "technique:frame-walk", "hash:ffff", "abc", "absent", "intent:download",
		"intent:probe", "indicator:host", "indicator:absent", "activity:probe", "signature:absent", "model:absent",
	} {
		q, err := searchLanguage.Parse(text)
		if err != nil {
			b.Fatal(err)
		}
		b.Run("events "+text, func(b *testing.B) {
			for b.Loop() {
				storetest.Collect(b, s.Events(b.Context(), q, 50), seqOf)
			}
		})
		b.Run("visits "+text, func(b *testing.B) {
			for b.Loop() {
				storetest.Collect(b, s.Search.Visits(b.Context(), q, 50), func(v search.Visit) capture.VisitID {
					return v.ID
				})
			}
		})
		b.Run("gaps "+text, func(b *testing.B) {
			for b.Loop() {
				storetest.Collect(b, s.Search.Gaps(b.Context(), q, 50), func(g search.GapRecord) string {
					return g.Name
				})
			}
		})
		b.Run("payloads "+text, func(b *testing.B) {
			for b.Loop() {
				storetest.Collect(b, s.Payloads(b.Context(), q, 50), func(p storage.PayloadRecord) capture.Hash {
					return p.Hash
				})
			}
		})
	}
}
