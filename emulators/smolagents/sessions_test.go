package smolagents

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestSessionsAreBoundedAndExpire(t *testing.T) {
	s := newSessions()
	key := func(i int) sessionKey { return keyOf("192.0.2.1", strconv.Itoa(i)) }
	const count = maxSessionBytes/maxPrompt + 1
	long := strings.Repeat("a", 2*maxPrompt)
	for i := range count {
		s.setPrompt(key(i), long)
	}
	if _, kept := s.prompt(key(0)); kept || s.size > maxSessionBytes {
		t.Errorf("the oldest session was kept: %v, with %d bytes in all", kept, s.size)
	}
	if prompt, _ := s.prompt(key(count - 1)); len(prompt) != maxPrompt {
		t.Errorf("the newest prompt has %d bytes", len(prompt))
	}

	for i := range maxUnreadCalls + 1 {
		s.push(key(0), call{id: strconv.Itoa(i)})
	}
	if calls, _, _ := s.take(key(0)); len(calls) != maxUnreadCalls || calls[0].id != "1" {
		t.Errorf("unread calls %v", calls)
	}

	if s.trim(time.Now().Add(sessionLifetime)); s.recent.Len() != 0 || s.size != 0 {
		t.Errorf("%d sessions and %d bytes outlived their time", s.recent.Len(), s.size)
	}
}
