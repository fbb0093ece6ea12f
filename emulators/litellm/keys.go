package litellm

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/text/honeytoken"
	"antlion/internal/text/lazyregexp"
	"antlion/internal/text/pyjson"
)

// keySettings are the fields that requests for keys and for users share.
var keySettings = slices.Concat(
	optionalFields(fastapi.String, "key_alias", "duration", "user_id", "team_id", "budget_duration"),
	optionalFields(fastapi.List, "models", "allowed_routes"),
	optionalFields(fastapi.Number, "spend", "max_budget"),
	optionalFields(fastapi.Integer, "max_parallel_requests", "tpm_limit", "rpm_limit"),
	optionalFields(fastapi.Dict, "metadata", "config", "permissions", "model_max_budget", "aliases"),
	optionalFields(fastapi.Boolean, "blocked"),
)

var (
	generateKeyRequest = &fastapi.Model{Name: "GenerateKeyRequest", Fields: slices.Concat(keySettings, optionalFields(fastapi.String, "key"))}
	updateKeyRequest   = &fastapi.Model{Name: "UpdateKeyRequest", Fields: slices.Concat(keySettings, []fastapi.Field{{Name: "key", Type: fastapi.String, Required: true}})}
	deleteKeysRequest  = &fastapi.Model{Name: "KeyRequest", Fields: optionalFields(fastapi.List, "keys", "key_aliases")}
)

func (p *proxy) keyRoutes() []fastapi.Route {
	member := p.authenticateRole(memberRole)
	return tagged("key management", []fastapi.Route{
		{Methods: "POST", Path: "/key/generate", Name: "generate_key_fn", Capture: p.flagEscalation, Auth: member, Body: generateKeyRequest, Handle: withDatabase(p.generateKey)},
		{Methods: "POST", Path: "/key/update", Name: "update_key_fn", Capture: p.flagEscalation, Auth: member, Body: updateKeyRequest, Handle: withDatabase(p.updateKey)},
		{Methods: "POST", Path: "/key/delete", Name: "delete_key_fn", Auth: member, Body: deleteKeysRequest, Handle: withDatabase(p.deleteKeys)},
		{Methods: "POST", Path: "/key/regenerate", Name: "regenerate_key_fn",
			Capture: p.flagEscalation, Auth: member, Handle: withDatabase(p.regenerateKey)},
		{Methods: "POST", Path: "/key/{key:path}/regenerate", Name: "regenerate_key_fn",
			Capture: p.flagEscalation, Auth: member, Handle: withDatabase(p.regenerateKey)},
		{Methods: "GET", Path: "/key/info", Name: "info_key_fn", Auth: p.authenticate, Handle: withDatabase(p.keyInfo)},
		{Methods: "GET", Path: "/key/list", Name: "list_keys", Auth: member, Counts: keyPaging(), Handle: withDatabase(p.listKeys)},
	})
}

// mayManage reports whether the caller may see and change a key's row.
func (who caller) mayManage(key pyjson.Object) bool {
	return who.role == adminRole || key.Text("token") == who.hash || who.userID != "" && key.Text("user_id") == who.userID
}

func (p *proxy) keysOf(c *fastapi.Context) table { return p.table(c, keyRows, callerOf(c).owner) }

func (p *proxy) generateKey(c *fastapi.Context) (*fastapi.Response, error) {
	who, settings := callerOf(c), declared(generateKeyRequest, c.Fields())
	if who.role != adminRole {
		if id := settings.Text("user_id"); id != "" && id != who.userID {
			return proxyError(http.StatusForbidden, "auth_error", "None",
				"User can only create keys for themselves. Got user_id="+id+", Your ID="+cmp.Or(who.userID, "None")), nil
		}
		settings = append(settings, pyjson.Obj("user_id", who.userID)...)
	}
	if refusal, err := p.checkNewKey(c, settings); refusal != nil || err != nil {
		return refusal, err
	}
	key, row, err := p.issueKey(c, settings)
	return fastapi.OK(append(row, pyjson.Obj("key", key, "token_id", row.Get("token"), "duration", settings.Get("duration"))...)), err
}

func (p *proxy) checkNewKey(c *fastapi.Context, settings pyjson.Object) (*fastapi.Response, error) {
	if key := settings.Text("key"); key != "" {
		if !strings.HasPrefix(key, "sk-") {
			return badRequest("Invalid key format. LiteLLM Virtual Key must start with 'sk-'. Received: " + mask(key)), nil
		}
		// Whoever chose a key first keeps it.
		if holder, err := p.keyHolder(c, hashKey(key)); err != nil || holder.key != nil || p.isMasterKey(key) {
			return badRequest("Unique constraint failed on the fields: (`token`)"), err
		}
	}
	alias := settings.Text("key_alias")
	if same, err := p.keysOf(c).where(hasAlias(alias)); err != nil || len(same) > 0 {
		return proxyError(http.StatusBadRequest, "bad_request_error", "key_alias",
			"Key with alias '"+alias+"' already exists. Unique key aliases across all keys are required."), err
	}
	return checkDuration(settings), nil
}

func hasAlias(alias string) func(pyjson.Object) bool {
	return func(row pyjson.Object) bool { return alias != "" && row.Text("key_alias") == alias }
}

// issueKey stores a new key for the caller's owner, and returns it with its row.
func (p *proxy) issueKey(c *fastapi.Context, settings pyjson.Object) (key string, row pyjson.Object, err error) {
	key = cmp.Or(settings.Text("key"), newKey())
	who, hash, none := callerOf(c), hashKey(key), pyjson.Object{}
	row = changedKey(c, pyjson.Obj("token", hash, "key_name", "sk-..."+lastFour(key), "key_alias", nil, "soft_budget_cooldown", false,
		"spend", 0.0, "expires", nil, "models", []any{}, "aliases", none, "config", none, "user_id", nil, "team_id", nil, "permissions", none,
		"max_parallel_requests", nil, "metadata", none, "blocked", nil, "tpm_limit", nil, "rpm_limit", nil, "max_budget", nil,
		"budget_duration", nil, "budget_reset_at", nil, "allowed_cache_controls", []any{}, "allowed_routes", []any{}, "model_spend", none,
		"model_max_budget", none, "budget_id", nil, "organization_id", nil, "created_at", prismaTime(c.Exchange.Time()), "created_by", who.userID,
		"updated_at", nil, "updated_by", nil, "litellm_budget_table", nil), settings)
	return key, row, p.storeKey(c, key, row)
}

// newKey ends in letters and digits like any honeytoken, since it may become one.
func newKey() string {
	for {
		key := "sk-" + base64.RawURLEncoding.EncodeToString(mint.Random(16))
		if !strings.ContainsAny(key[len(key)-honeytoken.ShortestRun:], "-_") {
			return key
		}
	}
}

func (p *proxy) storeKey(c *fastapi.Context, key string, row pyjson.Object) error {
	hash := row.Text("token")
	if err := p.keysOf(c).put(hash, row); err != nil {
		return err
	}
	c.Exchange.Made(capture.Credential{Secret: key})
	return p.state.Put(c.Request.Context(), keyOwners, hash, c.Exchange.Visitor(), []byte(callerOf(c).owner))
}

// regenerateKey gives a key's row a new secret, and the old one stops working.
func (p *proxy) regenerateKey(c *fastapi.Context) (*fastapi.Response, error) {
	asked, _ := c.QueryParam("key")
	asked = cmp.Or(c.Param("key"), asked, c.Fields().Text("key"))
	old, refusal, err := p.findKey(c, asked)
	if refusal != nil {
		return refusal, err
	}
	c.Exchange.Accept(capture.Credential{Secret: asked})
	key := cmp.Or(c.Fields().Text("new_key"), newKey())
	settings := declared(&fastapi.Model{Fields: keySettings}, c.Fields())
	refusal, err = p.checkNewKey(c, pyjson.Obj("key", key, "duration", settings.Get("duration")))
	if refusal != nil || err != nil {
		return refusal, err
	}
	row := overlay(changedKey(c, old, settings), pyjson.Obj("token", hashKey(key), "key_name", "sk-..."+lastFour(key)))
	if err := p.storeKey(c, key, row); err != nil {
		return nil, err
	}
	reply := fastapi.OK(append(row, pyjson.Obj("key", key, "token_id", row.Get("token"))...))
	return reply, p.revoke(c, []pyjson.Object{old})
}

func changedKey(c *fastapi.Context, row, settings pyjson.Object) pyjson.Object {
	now := c.Exchange.Time()
	changes := pyjson.Obj("updated_at", prismaTime(now), "updated_by", callerOf(c).userID)
	if life, ok := lifetime(settings.Text("duration")); ok {
		changes = append(changes, pyjson.Obj("expires", prismaTime(now.Add(life)))...)
	} else if settings.Text("duration") == forever {
		changes = append(changes, pyjson.Obj("expires", nil)...)
	}
	return overlay(overlay(row, settings), changes)
}

const forever = "-1"

var durationPattern = lazyregexp.New(`^(\d{1,9})(mo|[smhdw])`)

func lifetime(duration string) (time.Duration, bool) {
	const day, longest = 24 * time.Hour, 200 * 365 * 24 * time.Hour
	match := durationPattern.FindStringSubmatch(duration)
	if match == nil {
		return 0, false
	}
	n, _ := strconv.ParseInt(match[1], 10, 64)
	unit := map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day, "mo": 30 * day}[match[2]]
	return time.Duration(min(n, int64(longest/unit)) * int64(unit)), true
}

func checkDuration(settings pyjson.Object) *fastapi.Response {
	duration := settings.Text("duration")
	if _, ok := lifetime(duration); !ok && duration != "" && duration != forever {
		return proxyError(http.StatusInternalServerError, "internal_server_error", "None", "Invalid duration format")
	}
	return nil
}

// findKey takes a key or its hash, and returns its row or a refusal.
func (p *proxy) findKey(c *fastapi.Context, key string) (pyjson.Object, *fastapi.Response, error) {
	if strings.HasPrefix(key, "sk-") {
		key = hashKey(key)
	}
	row, err := p.keysOf(c).get(key)
	switch who := callerOf(c); {
	case row == nil:
		return nil, proxyError(http.StatusNotFound, "not_found_error", "key", "Key not found in database"), err
	case !who.mayManage(row):
		return nil, proxyError(http.StatusForbidden, "internal_server_error", "None",
			"You are not allowed to access this key's info. Your role="+cmp.Or(who.role, "None")), nil
	}
	return row, nil, nil
}

func (p *proxy) keyInfo(c *fastapi.Context) (*fastapi.Response, error) {
	key, _ := c.QueryParam("key")
	key = cmp.Or(key, callerOf(c).hash)
	row, refusal, err := p.findKey(c, key)
	if refusal != nil {
		return refusal, err
	}
	info := slices.DeleteFunc(row, func(m pyjson.Member) bool { return m.Key == "token" })
	return fastapi.OK(pyjson.Obj("key", key, "info", info)), nil
}

func (p *proxy) updateKey(c *fastapi.Context) (*fastapi.Response, error) {
	settings := declared(updateKeyRequest, c.Fields())
	row, refusal, err := p.findKey(c, settings.Text("key"))
	if refusal = cmp.Or(refusal, checkDuration(settings)); refusal != nil {
		return refusal, err
	}
	row = changedKey(c, row, settings)
	return fastapi.OK(append(pyjson.Obj("key", settings.Get("key")), row...)), p.keysOf(c).put(row.Text("token"), row)
}

func (p *proxy) deleteKeys(c *fastapi.Context) (*fastapi.Response, error) {
	keys, aliases := c.Fields().List("keys"), c.Fields().List("key_aliases")
	named, column := keys, "token"
	if len(keys) == 0 {
		named, column = aliases, "key_alias"
	}
	if len(named) == 0 {
		return badRequest("At least one of 'keys' or 'key_aliases' must be provided."), nil
	}
	wanted := map[string]bool{}
	for _, v := range named {
		if name, _ := v.(string); name != "" {
			wanted[name], wanted[hashKey(name)] = true, true
		}
	}
	rows, err := p.keysOf(c).where(func(row pyjson.Object) bool { return wanted[row.Text(column)] })
	switch {
	case len(rows) == 0:
		return proxyError(http.StatusNotFound, "internal_server_error", "None", "{'error': 'No keys found'}"), err
	case slices.ContainsFunc(rows, func(row pyjson.Object) bool { return !callerOf(c).mayManage(row) }):
		return proxyError(http.StatusForbidden, "internal_server_error", "None", "{'error': 'You are not authorized to delete this key'}"), nil
	}
	return fastapi.OK(pyjson.Obj("deleted_keys", named)), p.revoke(c, rows)
}

func (p *proxy) revoke(c *fastapi.Context, keys []pyjson.Object) (err error) {
	for _, row := range keys {
		hash := row.Text("token")
		err = errors.Join(err, p.keysOf(c).delete(hash), p.state.Delete(c.Request.Context(), keyOwners, hash))
	}
	return err
}

func (p *proxy) listKeys(c *fastapi.Context) (*fastapi.Response, error) {
	rows, err := p.keysOf(c).where(func(row pyjson.Object) bool {
		for _, column := range []string{"user_id", "team_id", "key_alias"} {
			if wanted, _ := c.QueryParam(column); wanted != "" && row.Text(column) != wanted {
				return false
			}
		}
		return callerOf(c).mayManage(row) && row.Text("team_id") != dashboardTeam
	})
	slices.Reverse(rows)
	part, page, _, pages := paginate(c, rows, keyPaging())
	keys := fastapi.Array(part)
	if full, _ := c.QueryParam("return_full_object"); !fastapi.Bool(full) {
		for i, row := range part {
			keys[i] = row.Get("token")
		}
	}
	return fastapi.OK(pyjson.Obj("keys", keys, "total_count", len(rows), "current_page", page, "total_pages", pages)), err
}
