package doctor

import (
	"bytes"
	"testing"
	"time"
)

func TestOnlyAFreshWholeSealIsAdmittedAndOnlyOnce(t *testing.T) {
	secret, fields, body := []byte("secret"), []byte("GET / HTTP/1.1\r\nHost: a\r\n"), []byte("{}")
	gate, key := NewGate(secret, "run"), newSealKey(secret, "run")
	refuse := func(why, persona string, head, body []byte) {
		t.Helper()
		if _, ok := gate.Admit(persona, head, body); ok {
			t.Errorf("admitted %s: %q", why, head)
		}
	}
	sealed := func(k sealKey, age time.Duration) []byte {
		_, head := k.seal("litellm", fields, body, time.Now().Add(-age))
		return head
	}
	refuse("another install's", "litellm", sealed(newSealKey([]byte("other"), "run"), 0), body)
	refuse("an earlier run's", "litellm", sealed(newSealKey(secret, "earlier"), 0), body)
	refuse("an old one", "litellm", sealed(key, 2*sealLife), body)
	refuse("one from the future", "litellm", sealed(key, -10*sealLife), body)

	want, head := key.seal("litellm", fields, body, time.Now())
	refuse("another persona's", "agenta", head, body)
	refuse("another body", "litellm", head, []byte("{ }"))
	for i := range head {
		changed := bytes.Clone(head)
		changed[i] ^= 0x20
		refuse("a changed byte", "litellm", changed, body)
		refuse("a part", "litellm", head[:i], body)
	}
	if id, ok := gate.Admit("litellm", head, body); !ok || id != want {
		t.Errorf("the probe itself gave %q, %v", id, ok)
	}
	refuse("a replay", "litellm", head, body)
}
