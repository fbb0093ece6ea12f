package agenta

import (
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/honeytoken"
	"antlion/internal/pyjson"
)

// An API key is a prefix, a dot and a secret in hex. The secret is the owner's
// sealed id, so one stored item serves both look-up and listing.
const (
	keyPrefixLength = 8
	keySecretSize   = 32
	// ownerKeyAge is how long after joining the owner made the key that lies on the host.
	ownerKeyAge = 412_873_519 * time.Microsecond
)

type apiKey struct {
	Prefix  string    `json:"prefix"`
	Created time.Time `json:"created"`
}

func (k apiKey) describe() pyjson.Object {
	return pyjson.Obj("prefix", k.Prefix, "created_at", pythonTime(k.Created), "last_used_at", nil, "expiration_date", nil)
}

func keyName(owner uuid.UUID, prefix string) string { return owner.String() + "/" + prefix }

func (p *platform) createKey(c *fastapi.Context) *fastapi.Response {
	key := apiKey{Prefix: spell(randomBytes(keyPrefixLength)), Created: c.Exchange.Time()}
	if p.save(c, kindKey, keyName(caller(c), key.Prefix), key) != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(key.Prefix + "." + hex.EncodeToString(p.keys.seal("API key", key.Prefix, caller(c), keySecretSize)))
}

func (p *platform) keyOwner(c *fastapi.Context, key string) (owner uuid.UUID, ok bool, err error) {
	if p.sandbox.Tokens.Name(key) == honeytoken.AgentaAPIKey {
		return p.owner.UID, true, nil
	}
	prefix, secret, _ := strings.Cut(key, ".")
	if sealed, badHex := hex.DecodeString(secret); badHex == nil {
		owner, ok = p.keys.open("API key", prefix, sealed, keySecretSize)
	}
	if !ok {
		return uuid.Nil, false, nil
	}
	stored, err := p.state.Get(c.Request.Context(), kindKey, keyName(owner, prefix))
	return owner, stored != nil, err
}

func (p *platform) listKeys(c *fastapi.Context) *fastapi.Response {
	stored, err := p.state.List(c.Request.Context(), kindKey, keyName(caller(c), ""))
	if err != nil {
		return fastapi.InternalError()
	}
	list := []any{}
	if caller(c) == p.owner.UID {
		onHost := p.sandbox.Token(c.Exchange, honeytoken.AgentaAPIKey)
		list = append(list, apiKey{onHost[:min(len(onHost), keyPrefixLength)], p.owner.Joined.Add(ownerKeyAge)}.describe())
	}
	for _, data := range stored {
		var key apiKey
		if json.Unmarshal(data, &key) != nil {
			return fastapi.InternalError()
		}
		list = append(list, key.describe())
	}
	return fastapi.OK(list)
}
