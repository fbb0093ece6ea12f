package format

import (
	"bufio"
	"context"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/internal/feeds"
)

const (
	// MISPManifest is the index of the MISP feed.
	MISPManifest = "manifest.json"
	mispHashes   = "hashes.csv"
)

func writeMISP(ctx context.Context, e Export, create func(name string) (io.Writer, error)) error {
	m, err := surveyMISP(ctx, e, feeds.Selection{})
	if err != nil {
		return err
	}
	write := func(name string, content func(io.Writer) error) error {
		w, err := create(name)
		if err != nil {
			return err
		}
		return content(w)
	}
	for _, event := range m.events {
		if err := write(event.id.String()+".json", func(w io.Writer) error { return m.writeEvent(ctx, event, w) }); err != nil {
			return err
		}
	}
	if err := write(mispHashes, func(w io.Writer) error { return m.writeHashes(ctx, w) }); err != nil {
		return err
	}
	return write(MISPManifest, m.writeManifest)
}

// MISPFile writes one file of the MISP feed, or fails with [fs.ErrNotExist] before it writes anything.
func MISPFile(ctx context.Context, e Export, name string, w io.Writer) error {
	missing := &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	var within feeds.Selection
	if name != MISPManifest && name != mispHashes {
		id, err := uuid.Parse(strings.TrimSuffix(name, ".json"))
		day := mispDayIn(id)
		if err != nil || name != day.eventID(e.Feed.Namespace).String()+".json" {
			return missing
		}
		within = day.selection()
	}
	m, err := surveyMISP(ctx, e, within)
	switch {
	case err != nil:
		return err
	case name == MISPManifest:
		return m.writeManifest(w)
	case name == mispHashes:
		return m.writeHashes(ctx, w)
	case len(m.events) == 0:
		return missing
	}
	return m.writeEvent(ctx, m.events[0], w)
}

func (m *mispFeed) writeManifest(w io.Writer) error {
	manifest := map[uuid.UUID]mispHeader{}
	for _, event := range m.events {
		manifest[event.id] = m.header(event)
	}
	return json.NewEncoder(w).Encode(manifest)
}

func (m *mispFeed) writeEvent(ctx context.Context, event *mispEvent, w io.Writer) error {
	header := m.header(event)
	opening, err := json.Marshal(struct {
		UUID uuid.UUID `json:"uuid"`
		mispHeader
		Published        bool  `json:"published"`
		PublishTimestamp int64 `json:"publish_timestamp,string"`
	}{event.id, header, true, header.Timestamp})
	if err != nil {
		return err
	}
	// The object is left open so that the attributes can stream into it.
	out := bufio.NewWriter(w) // it keeps its first error, for Encode or Flush to return
	fmt.Fprintf(out, `{"Event":%s,"Attribute":[`, opening[:len(opening)-1])
	separator, encoder := "\n", json.NewEncoder(out)
	add := func(a mispAttribute) error {
		fmt.Fprint(out, separator)
		separator = ","
		return encoder.Encode(a)
	}
	for i, err := range m.indicators(ctx, event.day.selection()) {
		if err != nil {
			return err
		}
		if err := add(m.attribute(i)); err != nil {
			return err
		}
		m.Progress()
	}
	for _, cve := range event.cves {
		if err := add(event.vulnerability(cve)); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "]}}")
	return out.Flush()
}

func (m *mispFeed) writeHashes(ctx context.Context, w io.Writer) error {
	empty := true
	add := func(value string, event *mispEvent) error {
		empty = false
		_, err := fmt.Fprintf(w, "%x,%s\n", md5.Sum([]byte(value)), event.id)
		return err
	}
	for i, err := range m.indicators(ctx, feeds.Selection{}) {
		if err != nil {
			return err
		}
		if event := m.byDay[mispDayOf(i.Created)]; event != nil && !i.Revoked {
			if err := add(i.Value, event); err != nil {
				return err
			}
		}
	}
	for _, event := range m.events {
		for _, cve := range event.cves {
			if err := add(cve, event); err != nil {
				return err
			}
		}
	}
	if !empty {
		return nil
	}
	// MISP takes a file of no bytes for a failure, and trims white space before it parses one.
	_, err := io.WriteString(w, "\n")
	return err
}

// A mispDay counts days since 1970, in UTC. Each has an event, with the indicators created on it.
type mispDay uint16

const secondsInDay = 24 * 60 * 60

func mispDayOf(t time.Time) mispDay { return mispDay(t.Unix() / secondsInDay) }

func (d mispDay) start() time.Time { return time.Unix(int64(d)*secondsInDay, 0).UTC() }

func (d mispDay) selection() feeds.Selection {
	return feeds.Selection{CreatedFrom: d.start(), CreatedBefore: d.start().AddDate(0, 0, 1)}
}

// eventID ends in the day, so that a file's name leads to its indicators without a search.
func (d mispDay) eventID(namespace uuid.UUID) uuid.UUID {
	id := uuid.NewSHA1(namespace, fmt.Appendf(nil, "misp event %d", d))
	id[14], id[15] = byte(d>>8), byte(d)
	return id
}

func mispDayIn(id uuid.UUID) mispDay { return mispDay(id[14])<<8 | mispDay(id[15]) }

var (
	mispEventName  = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.json$`)
	mispEventStart = regexp.MustCompile(`^\s*\{\s*"Event"`)
)

func isMISPEvent(path string) bool {
	if !mispEventName.MatchString(filepath.Base(path)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return mispEventStart.MatchReader(bufio.NewReader(file))
}
