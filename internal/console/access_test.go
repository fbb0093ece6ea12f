package console

import (
	"bytes"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"antlion/internal/store/access"
	"antlion/internal/webserver"
)

const formType = "Content-Type: application/x-www-form-urlencoded"

var routeWildcard = regexp.MustCompile(`\{[^}]*\}`)

// routePaths returns where a route is served, with its wildcards filled in.
func routePaths(rt route) (paths []string) {
	if rt.api() {
		paths = append(paths, routeWildcard.ReplaceAllString(rt.apiPath(), "x"))
	}
	if !rt.APIOnly {
		paths = append(paths, routeWildcard.ReplaceAllString(rt.Path, "x"))
	}
	return paths
}

func (s *site) wantStatus(status int, token, method, path, body string, headers ...string) siteReply {
	s.t.Helper()
	got := s.do(token, method, path, body, headers...)
	if got.status != status {
		s.t.Errorf("%s %s %q: status %d, want %d", method, path, headers, got.status, status)
	}
	return got
}

func (s *site) cookieOf(r siteReply) *http.Cookie {
	s.t.Helper()
	cookie, err := http.ParseSetCookie(r.header.Get("Set-Cookie"))
	s.check(err)
	return cookie
}

// session signs in, and returns the header that a browser would then send.
func (s *site) session(token string) string {
	s.t.Helper()
	cookie := s.cookieOf(s.do("", "POST", "/login", "token="+token, formType))
	return "Cookie: " + cookie.Name + "=" + cookie.Value
}

func TestEveryRouteIsClosedToStrangersAndFeedTokens(t *testing.T) {
	s := newSite(t)
	feed := s.token("fay", access.RoleFeed)
	missing := route{spec: spec{Path: "/no-such-page"}, method: "GET"}
	for _, rt := range append([]route{missing}, routes()...) {
		for _, path := range routePaths(rt) {
			s.wantStatus(http.StatusForbidden, feed, rt.method, path, "")
			status, header, want := http.StatusSeeOther, "Location", "/login"
			if strings.HasPrefix(path, apiRoot) {
				status, header, want = http.StatusUnauthorized, "WWW-Authenticate", "Bearer"
			} else if rt.method == "GET" && path != "/" {
				want += "?next=" + url.QueryEscape(path)
			}
			if got := s.wantStatus(status, "", rt.method, path, "").header.Get(header); got != want {
				t.Errorf("%s: %s is %q, want %q", path, header, got, want)
			}
		}
	}
	if got := s.wantStatus(http.StatusForbidden, "", "GET", "/login?token="+feed, ""); got.header.Get("Set-Cookie") != "" {
		t.Error("a feed token got a session")
	}
}

func TestAReadTokenChangesNothing(t *testing.T) {
	s := newSite(t)
	session := s.session(s.read)
	s.wantStatus(http.StatusOK, s.read, "GET", apiRoot+"/events", "")
	s.wantStatus(http.StatusOK, "", "GET", "/events", "", session)
	for _, rt := range routes() {
		if rt.method == "GET" || rt.Path == "/classify" {
			continue
		}
		for _, path := range routePaths(rt) {
			s.wantStatus(http.StatusForbidden, s.read, rt.method, path, "")
			s.wantStatus(http.StatusForbidden, "", rt.method, path, "", session)
		}
	}
}

func TestSignInByFormAndByLink(t *testing.T) {
	s := newSite(t)
	fields := url.Values{"token": {" " + s.admin + "\r\n"}, "next": {"/events?q=a+b"}}.Encode()
	for _, got := range []siteReply{s.do("", "POST", "/login", fields, formType), s.do("", "GET", "/login?"+fields, "")} {
		if got.status != http.StatusSeeOther || got.header.Get("Location") != "/events?q=a+b" {
			t.Errorf("status %d, headers %v", got.status, got.header)
		}
		c := s.cookieOf(got)
		if !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Secure || c.Path != "/" || c.MaxAge <= 0 || strings.Contains(s.admin, c.Value) {
			t.Errorf("the cookie is %v", c)
		}
		s.wantStatus(http.StatusOK, "", "GET", "/events", "", "Cookie: "+c.Name+"="+c.Value)
		s.wantStatus(http.StatusUnauthorized, c.Value, "GET", apiRoot+"/events", "")
	}
	if c := s.cookieOf(s.do("", "GET", "/login?"+fields, "", "X-Forwarded-Proto: https")); !c.Secure {
		t.Errorf("behind a TLS proxy the cookie is %v", c)
	}
	s.wantStatus(http.StatusOK, "", "GET", "/login", "")
	for _, wrong := range []string{"", "antlion_", s.admin + "A"} {
		if got := s.wantStatus(http.StatusUnauthorized, "", "POST", "/login", "token="+wrong, formType); got.header.Get("Set-Cookie") != "" {
			t.Errorf("%q got a session", wrong)
		}
	}
}

func TestSessionsEndBySignOutRevocationAndAge(t *testing.T) {
	s := newSite(t)
	const path = apiRoot + "/events"
	first, second, reader := s.session(s.admin), s.session(s.admin), s.session(s.read)
	cleared := s.cookieOf(s.wantStatus(http.StatusSeeOther, "", "POST", "/logout", "", first))
	if cleared.Value != "" || cleared.MaxAge >= 0 {
		t.Errorf("signing out set %v", cleared)
	}
	s.wantStatus(http.StatusUnauthorized, "", "GET", path, "", first)
	s.wantStatus(http.StatusOK, "", "GET", path, "", second)

	s.check(s.store.Parts().Access.RevokeToken(t.Context(), "ada"))
	s.token("ada", access.RoleAdmin) // the name's next holder revives nothing
	s.wantStatus(http.StatusUnauthorized, "", "GET", path, "", second)
	s.wantStatus(http.StatusUnauthorized, s.admin, "GET", path, "")
	s.wantStatus(http.StatusOK, "", "GET", path, "", reader)

	token, err := s.store.Parts().Access.Token(t.Context(), s.read)
	s.check(err)
	old, err := s.store.Parts().Access.StartSession(t.Context(), token, time.Now().Add(-time.Minute))
	s.check(err)
	s.wantStatus(http.StatusUnauthorized, "", "GET", path, "", "Cookie: "+cleared.Name+"="+old)
}

func TestWrongTokensAreLimitedWithoutLockingOutTheOperator(t *testing.T) {
	s := newSite(t)
	for range webserver.WrongTokenBurst / 2 {
		s.wantStatus(http.StatusUnauthorized, "", "POST", "/login", "token=wrong", formType)
		s.wantStatus(http.StatusUnauthorized, "wrong", "GET", apiRoot+"/events", "")
	}
	// A slow machine may have earned a few more tries by now.
	var got siteReply
	for i := 0; i < webserver.WrongTokenBurst && got.status != http.StatusTooManyRequests; i++ {
		got = s.do("", "GET", "/login?token=wrong", "")
	}
	if got.status != http.StatusTooManyRequests || got.header.Get("Retry-After") != "6" {
		t.Errorf("status %d, headers %v", got.status, got.header)
	}
	s.wantStatus(http.StatusOK, "", "GET", "/events", "", s.session(s.admin))
}

func TestForeignHostNamesAreRefused(t *testing.T) {
	s := newSite(t, func(c *Config) { c.Hosts = []string{"console.example"} })
	for _, host := range []string{"localhost:9190", "127.0.0.1", "[::1]:9190", "Console.Example.:443"} {
		s.wantStatus(http.StatusOK, s.admin, "GET", apiRoot+"/events", "", "Host: "+host)
	}
	for _, host := range []string{"other.example", "localhost.example", "127.0.0.1.example", "a.console.example", "192.0.2.1:9190"} {
		for _, path := range []string{apiRoot + "/events", "/", "/login?token=" + s.admin} {
			s.wantStatus(http.StatusForbidden, s.admin, "GET", path, "", "Host: "+host)
		}
	}
}

func TestCrossSiteWritesAreRefused(t *testing.T) {
	s := newSite(t)
	session, body := s.session(s.admin), "name=mine&q=hello&token="+s.admin
	// A decoy is the same site as the console, on another port.
	for _, from := range []string{"Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site", "Origin: http://127.0.0.1:1", "Origin: null"} {
		for _, path := range []string{"/triage/save", apiRoot + "/triage/save", "/login", "/logout"} {
			s.wantStatus(http.StatusForbidden, "", "POST", path, body, formType, session, from)
		}
	}
	s.wantStatus(http.StatusNotFound, "", "GET", "/triage/save?name=mine&q=hello", "", session)
	s.wantStatus(http.StatusOK, "", "POST", apiRoot+"/triage/save", body, formType, session, "Origin: "+s.server.URL)
	s.wantStatus(http.StatusOK, "", "GET", "/events", "", session, "Sec-Fetch-Site: cross-site")
}

func TestEveryKindOfReplyForbidsInlineScript(t *testing.T) {
	s := newSite(t)
	for _, token := range []string{"", s.admin} {
		for _, path := range []string{"/", "/login", "/no-such-page", "/static/none.js", apiRoot + "/events"} {
			header := s.do(token, "GET", path, "").header
			policy := header.Get("Content-Security-Policy")
			if !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") || !strings.Contains(policy, "frame-ancestors 'none'") ||
				strings.Contains(policy, "unsafe") || header.Get("X-Content-Type-Options") != "nosniff" {
				t.Errorf("%s has the headers %v", path, header)
			}
		}
	}
}

func TestRedirectsStayOnTheConsole(t *testing.T) {
	s := newSite(t)
	for i, target := range []string{
		"", "https://other.example/", "//other.example", "///other.example", `/\other.example`, `/a/../\other.example`,
		"other.example", "javascript:void(0)", " //other.example", "/\t/other.example", "/\r\nX: y",
		// A redirect cleans this to "/\t/other.example", and a browser drops the tab.
		"/#/../\t/other.example",
	} {
		fields := url.Values{"token": {s.admin}, "next": {target}, "back": {target}, "q": {"hello"}, "name": {strings.Repeat("a", i+1)}}
		for _, path := range []string{"/login", "/triage/save"} {
			if got := s.do(s.admin, "POST", path, fields.Encode(), formType).header.Get("Location"); got != "/" {
				t.Errorf("%s with %q leads to %q", path, target, got)
			}
		}
	}
}

func TestSecretsAreNotStored(t *testing.T) {
	s := newSite(t)
	_, session, _ := strings.Cut(s.session(s.token("findable-name", access.RoleAdmin)), "=")
	files, err := filepath.Glob(filepath.Join(s.dir, "*.db*"))
	s.check(err)
	var stored []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		s.check(err)
		stored = append(stored, content...)
	}
	if !bytes.Contains(stored, []byte("findable-name")) {
		t.Fatalf("the tokens are not in %v", files)
	}
	for _, secret := range []string{s.admin, s.read, session} {
		if bytes.Contains(stored, []byte(strings.TrimPrefix(secret, "antlion_"))) {
			t.Errorf("%s is stored as it is", secret)
		}
	}
}
