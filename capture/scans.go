package capture

import (
	"crypto/sha256"
	"iter"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
)

// The memory that saves work on repeated requests is at most the product of these.
const (
	maxScans    = 256
	maxScanSize = 8 << 10
)

// scans remembers which values of a request mattered, so that when the same
// bytes come again only those are looked at. That depends on no visitor.
type scans struct{ notable *lru.Cache[scanKey, []value] }

type scanKey struct {
	head, content [sha256.Size]byte
	echoed        string
}

// A scan is one look through a request's values.
type scan struct {
	values iter.Seq[value]

	key     scanKey
	notable []value
	room    int // for notable; the scan is remembered only if some is left
}

func newScans() *scans {
	notable, _ := lru.New[scanKey, []value](maxScans) // fails only for a size below 1
	return &scans{notable}
}

func (s *scans) begin(req *request, content []byte) *scan {
	if req.fault != "" || len(req.head)+len(content) > maxScanSize {
		return &scan{values: req.values(content)}
	}
	key := scanKey{sha256.Sum256(req.head), sha256.Sum256(content), req.echoed}
	if notable, ok := s.notable.Get(key); ok {
		return &scan{values: slices.Values(notable)}
	}
	return &scan{values: req.values(content), key: key, room: maxScanSize}
}

// note says that v matters.
func (s *scan) note(v value) {
	if s.room -= 2*itemSize + len(v.name) + len(v.text); s.room > 0 {
		v.name, v.text = strings.Clone(v.name), strings.Clone(v.text)
		s.notable = append(s.notable, v)
	}
}

// finish remembers a scan that has been through all its values.
func (s *scans) finish(done *scan) {
	if done.room > 0 {
		s.notable.Add(done.key, done.notable)
	}
}
