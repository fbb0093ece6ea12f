package agenta

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/lists"
	"antlion/internal/text/pyjson"
)

// An API key is a prefix, a dot and a secret in hex. The secret is the sealed
// id of its space, so one stored item serves both look-up and listing.
const (
	keyPrefixLength = 8
	keySecretSize   = 32
	// ownerKeyAge is how long after joining the owner made the key that lies on the host.
	ownerKeyAge = 412_873_519 * time.Microsecond
)

type apiKey struct {
	Prefix  string    `json:"prefix"`
	Created time.Time `json:"created"`
	User    uuid.UUID `json:"user"`
	// Removed stands for the key on the host, once this visitor has deleted it.
	Removed bool `json:"removed,omitempty"`
}

func (k apiKey) describe() pyjson.Object {
	return pyjson.Obj("prefix", k.Prefix, "created_at", pythonTime(k.Created), "last_used_at", nil, "expiration_date", nil)
}

func (p *platform) createKey(c *fastapi.Context) *fastapi.Response {
	who := caller(c)
	key := apiKey{Prefix: mint.Spell(mint.Random(keyPrefixLength)), Created: c.Exchange.Time(), User: who.user}
	if p.save(c, kindKey, who.item(key.Prefix), key) != nil {
		return fastapi.InternalError()
	}
	secret := key.Prefix + "." + hex.EncodeToString(p.keys.seal("API key", key.Prefix, who.space, keySecretSize))
	c.Exchange.Made(capture.Credential{Secret: secret})
	return fastapi.OK(secret)
}

// keyHolder returns nil for a key that opens nothing.
func (p *platform) keyHolder(c *fastapi.Context, key string) (*principal, error) {
	// The stolen key works even after it is deleted, so that nobody can shut the way in.
	if p.sandbox.Tokens.Name(key) == apiKeyToken || slices.Contains(p.options.Keys, key) {
		return p.asOwner(c), nil
	}
	prefix, secret, _ := strings.Cut(key, ".")
	var who principal
	var genuine bool
	if sealed, badHex := hex.DecodeString(secret); badHex == nil {
		who.space, genuine = p.keys.open("API key", prefix, sealed, keySecretSize)
	}
	if !genuine {
		return nil, nil
	}
	stored, err := load[apiKey](c, p, kindKey, who.item(prefix))
	if stored == nil {
		return nil, err
	}
	who.user = cmp.Or(stored.User, who.space)
	return &who, err
}

func (p *platform) keyOnHost(c *fastapi.Context) apiKey {
	key := p.sandbox.Token(c.Exchange, apiKeyToken)
	return apiKey{Prefix: key[:min(len(key), keyPrefixLength)], Created: p.owner.Joined.Add(ownerKeyAge)}
}

func (p *platform) callersKeys(c *fastapi.Context) (keys []apiKey, err error) {
	stored, err := p.state.List(c.Request.Context(), kindKey, caller(c).item(""))
	if err != nil {
		return nil, err
	}
	onHost := caller(c).user == p.owner.UID
	for _, data := range stored {
		var key apiKey
		if err := json.Unmarshal(data, &key); err != nil {
			return nil, err
		}
		if key.Removed {
			onHost = false
		} else {
			keys = append(keys, key)
		}
	}
	if onHost {
		keys = slices.Insert(keys, 0, p.keyOnHost(c))
	}
	return keys, nil
}

func (p *platform) listKeys(c *fastapi.Context) *fastapi.Response {
	keys, err := p.callersKeys(c)
	if err != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(fastapi.Array(lists.Map(keys, apiKey.describe)))
}

func (p *platform) deleteKey(c *fastapi.Context) *fastapi.Response {
	prefix := c.Param("key_prefix")
	keys, err := p.callersKeys(c)
	switch {
	case err != nil:
	case !slices.ContainsFunc(keys, func(k apiKey) bool { return k.Prefix == prefix }):
		return fastapi.Detail(http.StatusNotFound, "API key not found or does not belong to the user.")
	case prefix == p.keyOnHost(c).Prefix:
		err = p.save(c, kindKey, caller(c).item(prefix), apiKey{Removed: true})
	default:
		err = p.state.Delete(c.Request.Context(), kindKey, caller(c).item(prefix))
	}
	if err != nil {
		return fastapi.InternalError()
	}
	return fastapi.OK(pyjson.Obj("message", "API key deleted successfully"))
}
