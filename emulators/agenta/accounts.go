package agenta

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
)

// The kinds of stored item.
const (
	kindAccount = "account" // by UID
	kindKey     = "api-key" // by UID and prefix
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
	// A UUIDv7 starts with its time.
	binary.BigEndian.PutUint64(a.ID[:], uint64(a.Joined.UnixMilli())<<16|0x7000|uint64(a.ID[7]))
	a.ID[8] = a.ID[8]&0x3F | 0x80
	return a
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

// callerKey is where requireAccount leaves the caller's UID.
type callerKey struct{}

func caller(c *fastapi.Context) uuid.UUID { return c.MustGet(callerKey{}).(uuid.UUID) }

var publicPrefixes = []string{"/health", "/docs", "/openapi.json", "/billing/stripe/events/"}

// requireAccount comes before routing, so that even unknown paths are 401.
func (p *platform) requireAccount(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	isPublic := func(prefix string) bool { return strings.HasPrefix(c.Path, prefix) }
	if slices.ContainsFunc(publicPrefixes, isPublic) || strings.HasPrefix(c.Request.URL.Path, authPrefix) {
		return next(c)
	}
	user, ok, err := p.identify(c)
	if err != nil {
		return fastapi.InternalError()
	}
	if !ok || namesNothing(c, "project_id") || namesNothing(c, "workspace_id") {
		return fastapi.Content(http.StatusUnauthorized, "", []byte("Unauthorized"))
	}
	c.Set(callerKey{}, user)
	return next(c)
}

func namesNothing(c *fastapi.Context, param string) bool {
	id, _ := c.QueryParam(param)
	return id == "null" || id == "00000000-0000-0000-0000-000000000000"
}

func (p *platform) identify(c *fastapi.Context) (user uuid.UUID, ok bool, err error) {
	if value := c.Exchange.Header().Get("Authorization"); value != "" && !strings.HasPrefix(value, "Bearer ") {
		return p.keyOwner(c, strings.TrimPrefix(value, "ApiKey "))
	}
	token, _ := sessionToken(c, accessCookie)
	user, ok = p.keys.accessUser(token, c.Exchange.Time())
	return user, ok, nil
}

func (p *platform) profile(c *fastapi.Context) *fastapi.Response {
	a, err := p.account(c, caller(c))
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
