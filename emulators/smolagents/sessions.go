package smolagents

import (
	"crypto/sha256"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Limits on what is remembered between the requests of a chat.
const (
	sessionLifetime = time.Hour // since last use
	maxPrompt       = 256 << 10 // bytes kept; the captured payload is whole
	maxUnreadCalls  = 16        // for each session; the oldest go first
	maxSessionBytes = 16 << 20  // for all sessions; the least recently used go first
	sessionOverhead = 512       // counted for each session, which bounds their number
)

// A sessionKey includes the visitor, since scripts share a fixed session hash.
type sessionKey [sha256.Size]byte

func keyOf(visitor, hash string) sessionKey { return sha256.Sum256([]byte(visitor + " " + hash)) }

type session struct {
	prompt    string
	hasPrompt bool
	queued    bool // a call has been queued, so there is a stream to read
	unread    []call
	arrived   chan struct{} // wakes a waiting stream
	used      time.Time
	size      int
}

type sessions struct {
	mu     sync.Mutex
	recent *simplelru.LRU[sessionKey, *session]
	size   int
}

func newSessions() *sessions {
	s := &sessions{}
	// The only error is for a count that is not positive.
	s.recent, _ = simplelru.NewLRU(math.MaxInt, func(_ sessionKey, gone *session) { s.size -= gone.size })
	return s
}

// with calls change on a session, if there is one or create is set, and then
// applies the limits.
func (s *sessions) with(key sessionKey, create bool, change func(*session)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	s.trim(now)
	one, ok := s.recent.Get(key)
	if !ok && !create {
		return
	}
	if !ok {
		one = &session{arrived: make(chan struct{}, 1)}
		s.recent.Add(key, one)
	}
	change(one)

	s.size -= one.size
	one.used, one.size = now, one.measure()
	s.size += one.size
	s.trim(now)
}

func (one *session) measure() int {
	size := sessionOverhead + len(one.prompt)
	for _, c := range one.unread {
		size += c.size()
	}
	return size
}

func (s *sessions) trim(now time.Time) {
	for {
		_, oldest, ok := s.recent.GetOldest()
		if !ok || s.size <= maxSessionBytes && now.Sub(oldest.used) < sessionLifetime {
			return
		}
		s.recent.RemoveOldest()
	}
}

func cutPrompt(prompt string) string {
	return strings.ToValidUTF8(prompt[:min(len(prompt), maxPrompt)], "\ufffd")
}

func (s *sessions) setPrompt(key sessionKey, prompt string) {
	// The copy lets go of the request body that the prompt is part of.
	prompt = strings.Clone(cutPrompt(prompt))
	s.with(key, true, func(one *session) { one.prompt, one.hasPrompt = prompt, true })
}

func (s *sessions) prompt(key sessionKey) (prompt string, ok bool) {
	s.with(key, false, func(one *session) { prompt, ok = one.prompt, one.hasPrompt })
	return prompt, ok
}

func (s *sessions) push(key sessionKey, c call) {
	s.with(key, true, func(one *session) {
		if len(one.unread) == maxUnreadCalls {
			one.unread = slices.Delete(one.unread, 0, 1)
		}
		one.unread, one.queued = append(one.unread, c), true
		select {
		case one.arrived <- struct{}{}:
		default:
		}
	})
}

// take removes a session's unread calls. If there are none, arrived says when to ask again.
func (s *sessions) take(key sessionKey) (calls []call, arrived <-chan struct{}, known bool) {
	s.with(key, false, func(one *session) {
		calls, arrived, known = one.unread, one.arrived, one.queued
		one.unread = nil
	})
	return calls, arrived, known
}
