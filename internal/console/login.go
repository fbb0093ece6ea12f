package console

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"antlion/internal/webserver"
)

const (
	sessionLifetime = 30 * 24 * time.Hour
	cookiePrefix    = "antlion_session_"
	// maxLoginForm leaves room for a long address to go back to.
	maxLoginForm = 64 << 10
)

// cookieName holds the port, since a browser shares cookies among a host's ports.
func cookieName(r *http.Request) string { return cookiePrefix + (&url.URL{Host: r.Host}).Port() }

var sessionCookie = regexp.MustCompile(`(` + cookiePrefix + `\d*=)[A-Z2-7]{26}`)

// HideSessions blanks the console's cookies in the head of a request. A browser
// sends them to the decoys on the same host too, where any reader would find them.
func HideSessions(head []byte) []byte {
	if !sessionCookie.Match(head) {
		return head
	}
	return sessionCookie.ReplaceAll(head, []byte("${1}hidden"))
}

func setSession(w http.ResponseWriter, r *http.Request, secret string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName(r), Value: secret, Path: "/", MaxAge: int(lifetime.Seconds()), HttpOnly: true,
		// Strict would turn every link from an alert into a sign-in page.
		SameSite: http.SameSiteLaxMode,
		Secure:   isSecure(r),
	})
}

func isSecure(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}

type loginForm struct{ Next, Error string }

// login shows the form, or takes a token from it or from a login link.
func (c *console) login(w http.ResponseWriter, httpRequest *http.Request) {
	r := c.anonymous(httpRequest)
	r.Body = http.MaxBytesReader(w, r.Body, maxLoginForm)
	if err := r.ParseForm(); err != nil {
		c.fail(w, r, refuse(http.StatusBadRequest, "The sign-in form is malformed or too large."))
		return
	}
	form, status := loginForm{Next: localPath(r.param("next"))}, http.StatusOK
	err := c.signIn(w, r)
	if err == nil {
		// The redirect also takes the token out of the address bar.
		http.Redirect(w, httpRequest, form.Next, http.StatusSeeOther)
		return
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		c.fail(w, r, err)
		return
	}
	if !errors.Is(err, errSignIn) {
		form.Error, status = refused.message, refused.status
	}
	advise(w, status)
	c.render(w, r, status, spec{Title: "Sign in", Template: "login"}, form)
}

func (c *console) signIn(w http.ResponseWriter, r *request) error {
	if !r.Form.Has("token") {
		_, err := c.identify(r)
		return err
	}
	token, err := c.checkToken(r, r.param("token"))
	if err != nil {
		return err
	}
	secret, err := c.Store.Parts().Access.StartSession(r.Context(), token, time.Now().Add(sessionLifetime))
	if err == nil {
		setSession(w, r.Request, secret, sessionLifetime)
	}
	return err
}

func (c *console) logout(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		// Looked up first, so that a stranger cannot make the store write.
		if _, err := c.Store.Parts().Access.SessionToken(r.Context(), cookie.Value); err == nil {
			if err := c.Store.Parts().Access.EndSession(r.Context(), cookie.Value); err != nil {
				c.fail(w, c.anonymous(r), err)
				return
			}
		}
	}
	setSession(w, r, "", -time.Second)
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}

// sendToLogin leads a browser to the sign-in page, and from there back.
func sendToLogin(w http.ResponseWriter, r *http.Request) {
	target := "/login"
	if here := r.URL.RequestURI(); r.Method == http.MethodGet && here != "/" {
		target += "?next=" + url.QueryEscape(here)
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
}

// advise adds the header that tells a client what to do about a refusal.
func advise(w http.ResponseWriter, status int) {
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(int(webserver.WrongTokenInterval.Seconds())))
	}
}
