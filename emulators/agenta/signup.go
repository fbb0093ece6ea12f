package agenta

import (
	"crypto/hmac"
	"encoding/hex"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/internal/text/pyjson"
)

// maxEmail is the width of SuperTokens' column, in bytes here.
const maxEmail = 256

var (
	emailPattern    = regexp.MustCompile(`^([^<>()\[\]\\.,;:\s@"]+(\.[^<>()\[\]\\.,;:\s@"]+)*|".+")@(\[\d{1,3}(\.\d{1,3}){3}\]|([a-zA-Z0-9-]+\.)+[a-zA-Z]{2,})$`)
	usernamePattern = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
)

type form struct{ email, password string }

// readForm notes the credentials, then checks them. Only a new password has rules.
func readForm(c *fastapi.Context, isNew bool) (f form, refusal *fastapi.Response) {
	fields, given := c.Fields().Lookup("formFields")
	list, isList := fields.([]any)
	if given && !isList {
		return f, authReply(http.StatusBadRequest, "message", "formFields must be an array")
	}
	for _, item := range list {
		switch field, _ := item.(pyjson.Object); field.Text("id") {
		case "email":
			f.email = strings.TrimSpace(field.Text("value"))
		case "password":
			f.password = field.Text("value")
		}
	}
	if f != (form{}) {
		c.Exchange.Offer(capture.Credential{Kind: "password", Username: f.email, Secret: f.password})
	}
	if len(f.email) > maxEmail || !utf8.ValidString(f.email) {
		return f, fastapi.InternalError()
	}

	var faults []any
	if fault := emailFault(f.email); fault != "" {
		faults = append(faults, pyjson.Obj("id", "email", "error", fault))
	}
	if fault := passwordFault(f.password, isNew); fault != "" {
		faults = append(faults, pyjson.Obj("id", "password", "error", fault))
	}
	if faults != nil {
		return f, authReply(http.StatusOK, "status", "FIELD_ERROR", "formFields", faults)
	}
	f.email = strings.ToLower(f.email)
	return f, nil
}

func emailFault(email string) string {
	switch {
	case email == "":
		return "Field is not optional"
	case emailPattern.MatchString(email):
		return ""
	case utf8.RuneCountInString(email) < 3:
		return "Usernames must be at least 3 characters long."
	case !usernamePattern.MatchString(email):
		return "Username must contain only alphanumeric, underscore or hyphen characters."
	}
	return ""
}

func passwordFault(password string, isNew bool) string {
	letters, digits := mint.Alphanumerics[:52], mint.Alphanumerics[52:]
	switch length := utf8.RuneCountInString(password); {
	case length == 0:
		return "Field is not optional"
	case !isNew:
		return ""
	case length < 8:
		return "Password must contain at least 8 characters, including a number"
	case length >= 100:
		return "Password's length must be lesser than 100 characters"
	case !strings.ContainsAny(password, letters):
		return "Password must contain at least one alphabet"
	case !strings.ContainsAny(password, digits):
		return "Password must contain at least one number"
	}
	return ""
}

// signUp treats a known address as a sign-in, as Agenta does.
func (p *platform) signUp(c *fastapi.Context) *fastapi.Response {
	f, refusal := readForm(c, true)
	if refusal != nil {
		return refusal
	}
	// A bare user name passes the form's checks and fails further on.
	if !strings.Contains(f.email, "@") {
		return fastapi.InternalError()
	}
	return p.admit(c, f, p.createAccount)
}

func (p *platform) createAccount(c *fastapi.Context, f form) (*account, error) {
	id, err := uuid.NewV7()
	if err != nil {
		return nil, err
	}
	a := &account{ID: id, UID: p.userAt(c, f.email), Email: f.email, Password: p.passwordHash(f), Joined: c.Exchange.Time()}
	if err := p.save(c, kindLogin, hex.EncodeToString(a.Password), true); err != nil {
		return nil, err
	}
	return a, p.save(c, kindAccount, a.UID.String(), a)
}

// moveIn lets a password that was set at another address work here. The account
// is a new one, since strangers often choose the same address and password.
func (p *platform) moveIn(c *fastapi.Context, f form) (*account, error) {
	known, err := load[bool](c, p, kindLogin, hex.EncodeToString(p.passwordHash(f)))
	if known == nil {
		return nil, err
	}
	return p.createAccount(c, f)
}

// passwordHash is quick on purpose: the event holds the password anyway.
func (p *platform) passwordHash(f form) []byte {
	return p.keys.derive(32, "password", f.email+"\x00"+f.password)
}

func (p *platform) signIn(c *fastapi.Context) *fastapi.Response {
	f, refusal := readForm(c, false)
	if refusal != nil {
		return refusal
	}
	return p.admit(c, f, p.moveIn)
}

// admit starts a session if the password is that of the visitor's account. open may supply one that is missing.
func (p *platform) admit(c *fastapi.Context, f form, open func(*fastapi.Context, form) (*account, error),
) *fastapi.Response {
	a, err := p.account(c, p.userAt(c, f.email))
	if err == nil && a == nil {
		a, err = open(c, f)
	}
	if err != nil {
		return fastapi.InternalError()
	}
	if a == nil || !hmac.Equal(a.Password, p.passwordHash(f)) {
		return authReply(http.StatusOK, "status", "WRONG_CREDENTIALS_ERROR")
	}
	uid, joined, tenants := a.UID.String(), a.Joined.UnixMilli(), []any{"public"}
	login := pyjson.Obj("recipeId", "emailpassword", "recipeUserId", uid, "tenantIds", tenants,
		"timeJoined", joined, "verified", false, "email", a.Email)
	user := pyjson.Obj("id", uid, "isPrimaryUser", false, "tenantIds", tenants, "emails", []any{a.Email},
		"phoneNumbers", []any{}, "thirdParty", []any{}, "loginMethods", []any{login}, "timeJoined", joined)
	cookies := strings.EqualFold(c.Exchange.Header().Get("st-auth-mode"), "cookie")
	return p.startSession(c, authReply(http.StatusOK, "status", "OK", "user", user), session{a.UID, uuid.New()}, cookies)
}

func (p *platform) emailExists(c *fastapi.Context) *fastapi.Response {
	email, ok := c.QueryParam("email")
	if !ok {
		return authReply(http.StatusBadRequest, "message", "Please provide the email as a GET param")
	}
	a, err := p.account(c, p.userAt(c, strings.ToLower(strings.TrimSpace(email))))
	if err != nil {
		return fastapi.InternalError()
	}
	return authReply(http.StatusOK, "status", "OK", "exists", a != nil)
}
