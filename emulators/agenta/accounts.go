package agenta

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

// The kinds of stored item.
const (
	kindAccount   = "account"          // by UID
	kindLogin     = "login"            // by the hash of address and password
	kindSignedOut = "signed-out"       // by session handle
	kindKey       = "api-key"          // by space and prefix
	kindApp       = "app"              // by space and id
	kindConfig    = "evaluator-config" // by space and id
)

type account struct {
	ID       uuid.UUID `json:"id"`  // Agenta's
	UID      uuid.UUID `json:"uid"` // SuperTokens'
	Email    string    `json:"email"`
	Password []byte    `json:"password"` // hashed
	Joined   time.Time `json:"joined"`
}

// newOwner returns whoever set the install up. No password is theirs: only the API key on the host.
func newOwner(keys keyring) *account {
	const setUpWithin = 60 * 24 * time.Hour
	released := time.Date(2025, time.June, 4, 0, 0, 0, 0, time.UTC)
	a := &account{
		ID:     uuid.UUID(keys.derive(16, "owner id", "")),
		Email:  fmt.Sprintf("admin@ml-%x.internal", keys.derive(2, "owner domain", "")),
		Joined: released.Add(time.Duration(keys.number("owner joined", uint64(setUpWithin)))),
	}
	a.UID = keys.userID(a.Email)
	a.ID = timeOrdered(a.ID, a.Joined)
	return a
}

// timeOrdered makes random bytes into the UUIDv7 of a time.
func timeOrdered(id uuid.UUID, t time.Time) uuid.UUID {
	binary.BigEndian.PutUint64(id[:], uint64(t.UnixMilli())<<16|0x7000|uint64(id[6]&0x0F)<<8|uint64(id[7]))
	id[8] = id[8]&0x3F | 0x80
	return id
}

// userAt is the id that an address has for this visitor. Visitors who choose
// the same address get an account each.
func (p *platform) userAt(c *fastapi.Context, email string) uuid.UUID {
	if email == p.owner.Email {
		return p.owner.UID
	}
	return p.keys.userID(c.Exchange.Visitor() + " " + email)
}

// load returns a stored item, or nil if there is none.
func load[T any](c *fastapi.Context, p *platform, kind, key string) (item *T, err error) {
	data, err := p.state.Get(c.Request.Context(), kind, key)
	if err != nil || data == nil {
		return nil, err
	}
	err = json.Unmarshal(data, &item)
	return item, err
}

func (p *platform) save(c *fastapi.Context, kind, key string, item any) error {
	data, err := json.Marshal(item)
	if err != nil {
		return err
	}
	return p.state.Put(c.Request.Context(), kind, key, c.Exchange.Visitor(), data)
}

func (p *platform) account(c *fastapi.Context, user uuid.UUID) (*account, error) {
	if user == p.owner.UID {
		return p.owner, nil
	}
	return load[account](c, p, kindAccount, user.String())
}

func (p *platform) profile(c *fastapi.Context) *fastapi.Response {
	a, err := p.account(c, caller(c).user)
	if err != nil || a == nil {
		return fastapi.InternalError()
	}
	username, _, _ := strings.Cut(a.Email, "@")
	// The real columns each read the clock.
	updated := a.Joined.Add(time.Duration(5+a.ID[15]%8) * time.Microsecond)
	return fastapi.OK(pyjson.Obj("created_at", pythonTime(a.Joined), "updated_at", pythonTime(updated),
		"id", a.ID.String(), "uid", a.UID.String(), "email", a.Email, "username", username, "profile_picture", nil))
}

func pythonTime(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.000000+00:00") }
