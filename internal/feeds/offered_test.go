package feeds_test

import (
	"slices"
	"testing"

	"antlion/capture"
	"antlion/internal/feeds"
	"antlion/internal/testkit/feedtest"
)

func TestAURLThatHoldsAnOfferedKeyIsNotListed(t *testing.T) {
	r := feedtest.New(t, feedtest.IncludePrivate)
	send := func(url, key string) {
		r.Exploit("203.0.113.7", feedtest.Fetching(url), func(e *capture.Event) {
			e.Credentials = []capture.Credential{{Kind: "bearer", Secret: key}}
		})
	}
	send("http://a.example.com/k?k=sk-offered-123456", "sk-offered-123456")
	send("http://a.example.com/c2stb2ZmZXJlZC0xMjM0NTY=", "sk-offered-123456")
	// Neither a later request nor a key that is the host hides anything.
	send("http://b.example.com/install.sh", "b.example.com")
	send("http://b.example.com/install.sh", "install.sh")

	var named []string
	for _, i := range r.Indicators() {
		if i.Role == feeds.Named {
			named = append(named, i.Value)
		}
	}
	slices.Sort(named)
	if want := []string{"a.example.com", "b.example.com", "http://b.example.com/install.sh"}; !slices.Equal(named, want) {
		t.Errorf("got %q, want %q", named, want)
	}
}
