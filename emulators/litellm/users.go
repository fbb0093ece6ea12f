package litellm

import (
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/google/uuid"

	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

const (
	memberRole = "internal_user"
	viewerRole = "internal_user_viewer"
	// maxUserBatch bounds the users that one request changes.
	maxUserBatch = 50
)

var userTexts = []string{"password", "user_email", "user_alias"}

var userSettings = slices.Concat(keySettings, optionalFields(fastapi.String, userTexts...), []fastapi.Field{
	{Name: "user_role", Type: fastapi.String, Nullable: true, Enum: []string{adminRole, "proxy_admin_viewer", memberRole, viewerRole}},
})

var (
	newUserRequest    = &fastapi.Model{Name: "NewUserRequest", Fields: slices.Concat(userSettings, optionalFields(fastapi.Boolean, "auto_create_key"))}
	updateUserRequest = &fastapi.Model{Name: "UpdateUserRequest", Fields: userSettings}
	bulkUpdateRequest = &fastapi.Model{Name: "BulkUpdateUserRequest", Fields: []fastapi.Field{
		{Name: "users", Type: fastapi.List, Nullable: true, Items: &fastapi.Field{Type: fastapi.Dict, Model: updateUserRequest}},
	}}
	deleteUsersRequest = &fastapi.Model{Name: "DeleteUserRequest", Fields: []fastapi.Field{
		{Name: "user_ids", Type: fastapi.List, Required: true, Items: &fastapi.Field{Type: fastapi.String}},
	}}
)

func (p *proxy) userRoutes() []fastapi.Route {
	admin := p.authenticateRole()
	return tagged("Internal User management", []fastapi.Route{
		{Methods: "POST", Path: "/user/new", Name: "new_user", Capture: p.flagEscalation, Auth: admin, Body: newUserRequest, Handle: withDatabase(p.newUser)},
		{Methods: "GET", Path: "/user/info", Name: "user_info", Auth: p.authenticate, Handle: withDatabase(p.userInfo)},
		{Methods: "POST", Path: "/user/update", Name: "user_update", Capture: p.flagEscalation, Auth: admin, Body: updateUserRequest, Handle: withDatabase(p.updateUser)},
		{Methods: "POST", Path: "/user/bulk_update", Name: "bulk_user_update", Capture: p.flagEscalation, Auth: admin, Body: bulkUpdateRequest, Handle: withDatabase(p.updateUsers)},
		{Methods: "GET", Path: "/user/list", Name: "get_users", Auth: admin, Counts: userPaging(), Handle: withDatabase(p.listUsers)},
		{Methods: "POST", Path: "/user/delete", Name: "delete_user", Auth: admin, Body: deleteUsersRequest, Handle: withDatabase(p.deleteUsers)},
	})
}

func (p *proxy) usersOf(c *fastapi.Context) table { return p.table(c, userRows, callerOf(c).owner) }

func blankUser(id, role string, created any) pyjson.Object {
	return pyjson.Obj("user_id", id, "user_alias", nil, "user_email", nil, "user_role", role, "teams", []any{}, "max_budget", nil, "spend", 0.0,
		"models", []any{}, "metadata", pyjson.Object{}, "max_parallel_requests", nil, "tpm_limit", nil, "rpm_limit", nil, "budget_duration", nil,
		"budget_reset_at", nil, "sso_user_id", nil, "organization_memberships", nil, "created_at", created, "updated_at", created)
}

// findUser returns nil for an unknown user. The proxy's own admin is always there.
func (p *proxy) findUser(c *fastapi.Context, owner, id string) (pyjson.Object, error) {
	if id == adminID {
		return blankUser(adminID, adminRole, nil), nil
	}
	return p.table(c, userRows, owner).get(id)
}

// namedUser finds the user whom a request names by id or else by address.
func (p *proxy) namedUser(c *fastapi.Context, request pyjson.Object) (pyjson.Object, error) {
	if id := request.Text("user_id"); id != "" {
		return p.findUser(c, callerOf(c).owner, id)
	}
	email := request.Text("user_email")
	users, err := p.usersOf(c).where(func(row pyjson.Object) bool { return email != "" && row.Text("user_email") == email })
	if len(users) == 0 {
		return nil, err
	}
	return users[0], err
}

// saveUser applies settings to a user, or to a new one if that is nil.
func (p *proxy) saveUser(c *fastapi.Context, user, settings pyjson.Object) (pyjson.Object, error) {
	now := prismaTime(c.Exchange.Time())
	id := cmp.Or(user.Text("user_id"), settings.Text("user_id"), uuid.NewString())
	if user == nil {
		user = blankUser(id, viewerRole, now)
	}
	user = overlay(overlay(user, settings), pyjson.Obj("user_id", id, "updated_at", now))
	if err := p.usersOf(c).put(id, user); err != nil {
		return user, err
	}
	return user, p.setPassword(c, user, settings.Text("password"))
}

func (p *proxy) newUser(c *fastapi.Context) (*fastapi.Response, error) {
	settings := declared(newUserRequest, c.Fields())
	if existing, err := p.namedUser(c, settings); existing != nil || err != nil {
		return badRequest("{'error': 'User with id " + existing.Text("user_id") + " already exists'}"), err
	}
	if refusal, err := p.checkNewKey(c, settings); refusal != nil || err != nil {
		return refusal, err
	}
	user, err := p.saveUser(c, nil, settings)
	if wanted := settings.Get("auto_create_key"); err != nil || wanted != nil && !fastapi.Bool(wanted) {
		return fastapi.OK(append(user, pyjson.Obj("key", "", "expires", nil)...)), err
	}
	key, row, err := p.issueKey(c, append(pyjson.Obj("user_id", user.Get("user_id")), settings...))
	return fastapi.OK(append(user, pyjson.Obj("key", key, "key_name", row.Get("key_name"), "expires", row.Get("expires"))...)), err
}

// changeUser lets users change their own row, role included, as the real proxy does. It returns nil if it refuses.
func (p *proxy) changeUser(c *fastapi.Context, request pyjson.Object) (user pyjson.Object, err error) {
	if user, err = p.namedUser(c, request); err != nil || !p.isAdmin(c) && (user == nil || user.Text("user_id") != callerOf(c).userID) {
		return nil, err
	}
	return p.saveUser(c, user, declared(updateUserRequest, request))
}

const mayNotUpdateUser = "{'error': 'User does not have permission to update this user. Only PROXY_ADMIN can update other users.'}"

func (p *proxy) updateUser(c *fastapi.Context) (*fastapi.Response, error) {
	if c.Fields().Text("user_id") == "" && c.Fields().Text("user_email") == "" {
		return badRequest("Either user id or user email must be provided"), nil
	}
	user, err := p.changeUser(c, c.Fields())
	if user == nil {
		return proxyError(http.StatusForbidden, "auth_error", "None", mayNotUpdateUser), err
	}
	return fastapi.OK(pyjson.Obj("user_id", user.Get("user_id"), "data", user)), err
}

func (p *proxy) updateUsers(c *fastapi.Context) (*fastapi.Response, error) {
	requests, results, changed := c.Fields().List("users"), []any{}, 0
	if len(requests) > maxUserBatch {
		return badRequest("Too many users to update at a time"), nil
	}
	for _, v := range requests {
		request, _ := v.(pyjson.Object)
		user, err := p.changeUser(c, request)
		if err != nil {
			return nil, err
		}
		result := pyjson.Obj("user_id", request.Get("user_id"), "user_email", request.Get("user_email"),
			"success", false, "error", "403: "+mayNotUpdateUser, "updated_user", nil)
		if user != nil {
			result = overlay(result, pyjson.Obj("success", true, "error", nil, "updated_user", pyjson.Obj("user_id", user.Get("user_id"), "data", user)))
			changed++
		}
		results = append(results, result)
	}
	return fastapi.OK(pyjson.Obj("results", results, "total_requested", len(results), "successful_updates", changed, "failed_updates", len(results)-changed)), nil
}

func (p *proxy) userInfo(c *fastapi.Context) (*fastapi.Response, error) {
	who := callerOf(c)
	asked, _ := c.QueryParam("user_id")
	id := cmp.Or(asked, who.userID)
	if id != who.userID && !p.isAdmin(c) {
		return proxyError(http.StatusForbidden, "auth_error", "None",
			"key not allowed to access this user's info. user_id="+id+", key's user_id="+cmp.Or(who.userID, "None")), nil
	}
	user, err := p.findUser(c, who.owner, id)
	if user == nil {
		return proxyError(http.StatusNotFound, "internal_server_error", "None", "User "+cmp.Or(id, "None")+" not found"), err
	}
	keys, err := p.keysOf(c).where(func(row pyjson.Object) bool {
		return row.Text("team_id") != dashboardTeam && (row.Text("user_id") == id || asked == "" && p.isAdmin(c))
	})
	return fastapi.OK(pyjson.Obj("user_id", id, "user_info", user, "keys", fastapi.Array(keys), "teams", []any{})), err
}

func (p *proxy) listUsers(c *fastapi.Context) (*fastapi.Response, error) {
	users, err := p.usersOf(c).where(func(row pyjson.Object) bool { return row.Text("user_id") != adminID })
	slices.Reverse(users)
	users = append(users, blankUser(adminID, adminRole, nil))
	part, page, size, pages := paginate(c, users, userPaging())
	return fastapi.OK(pyjson.Obj("users", fastapi.Array(part), "total", len(users),
		"page", page, "page_size", size, "total_pages", pages)), err
}

func (p *proxy) deleteUsers(c *fastapi.Context) (*fastapi.Response, error) {
	ids := c.Fields().List("user_ids")
	if len(ids) > maxUserBatch {
		return badRequest("Too many users to delete at a time"), nil
	}
	for _, id := range ids {
		if user, err := p.usersOf(c).get(id.(string)); user == nil {
			return fastapi.Detail(http.StatusNotFound, pyjson.Obj("error", "User not found, passed user_id="+id.(string))), err
		}
	}
	keys, err := p.keysOf(c).where(func(row pyjson.Object) bool { return slices.Contains(ids, row.Get("user_id")) })
	for _, id := range ids {
		err = errors.Join(err, p.usersOf(c).delete(id.(string)))
	}
	return fastapi.OK(len(ids)), errors.Join(err, p.revoke(c, keys))
}
