package agenta

import (
	"testing"
	"time"
)

func TestAccessTokenExpires(t *testing.T) {
	keys, now := keyring{[]byte("secret")}, time.Now()
	user := session{keys.userID("ann@example.com"), keys.userID("handle")}
	issued, err := keys.issue(user, "http://localhost/api/auth", now)
	if err != nil {
		t.Fatal(err)
	}
	if got, ok := keys.accessSession(issued.access, now.Add(accessLifetime-time.Minute)); !ok || got != user {
		t.Errorf("a current token gave %v, %v", got, ok)
	}
	if _, ok := keys.accessSession(issued.access, now.Add(accessLifetime)); ok {
		t.Error("an expired token was accepted")
	}
}
