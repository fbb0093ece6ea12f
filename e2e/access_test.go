package e2e

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"antlion/internal/testkit/slacktest"
)

var printedLink = regexp.MustCompile(`(https?://\S+)/login\?token=(\w+)`)

// printedAccess reads the console's address and first token from a welcome.
func printedAccess(t *testing.T, welcome string) (site, token string) {
	t.Helper()
	m := printedLink.FindStringSubmatch(welcome)
	if m == nil {
		t.Fatalf("no login link in:\n%s", welcome)
	}
	return m[1], m[2]
}

// askConsole follows no redirect, and wants the status.
func (s *sensor) askConsole(status int, address, token string) reply {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, address, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := s.client.Transport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != status {
		s.t.Fatalf("GET %s: status %d, want %d (%v)\n%s", address, resp.StatusCode, status, err, body)
	}
	return reply{resp.StatusCode, resp.Header, string(body)}
}

func TestOnlyTheFirstStartPrintsALoginLink(t *testing.T) {
	t.Parallel()
	first := startSensor(t, t.TempDir(), nil)
	site, token := printedAccess(t, first.stderr.String())
	first.askConsole(http.StatusUnauthorized, site+"/api/v1/events", "")
	first.askConsole(http.StatusSeeOther, site+"/login?token="+token, "")
	first.stop()

	second := startSensor(t, first.data, nil)
	if welcome := second.stderr.String(); printedLink.MatchString(welcome) || !strings.Contains(welcome, "antlion token create") {
		t.Errorf("the second start said:\n%s", welcome)
	}
	second.askConsole(http.StatusOK, second.console+"/api/v1/events", token)
}

func TestTokensAreManagedBesideASensor(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	token := func(want int, args ...string) string {
		t.Helper()
		stdout, stderr, status := run(t, append([]string{"token"}, append(args, "--data", s.data)...)...)
		if min(status, 1) != want {
			t.Fatalf("token %v: status %d: %s", args, status, stderr)
		}
		return strings.TrimSpace(stdout)
	}
	secret := token(0, "create", "rae")
	s.askConsole(http.StatusOK, s.console+"/api/v1/events", secret)
	if listed := token(0, "list"); !regexp.MustCompile(`admin +admin .*\nrae +read `).MatchString(listed) || strings.Contains(listed, secret) {
		t.Errorf("the list is:\n%s", listed)
	}
	token(1, "create", "rae")
	token(1, "create", "root", "--role", "root")
	token(0, "revoke", "rae")
	token(1, "revoke", "rae")
	s.askConsole(http.StatusUnauthorized, s.console+"/api/v1/events", secret)
	if listed := token(0, "list", "--json"); !strings.HasPrefix(listed, `{"name":"admin","role":"admin",`) || strings.Contains(listed, "\n") {
		t.Errorf("the list is:\n%s", listed)
	}
}

func TestTheConsoleLeavesLoopbackOnlyWithTLSOrTheFlag(t *testing.T) {
	t.Parallel()
	// With a file for a data folder, nothing is served even if the check fails.
	cert, key, _ := writeConsoleCertificate(t)
	refused := func(args ...string) bool {
		_, stderr, status := run(t, append([]string{"console", "--data", cert, "--console"}, args...)...)
		return status != 0 && strings.Contains(stderr, "in the clear")
	}
	for _, addr := range []string{"0.0.0.0:0", ":0", "[::]:0", "192.0.2.1:0"} {
		if !refused(addr) {
			t.Errorf("%s was not refused", addr)
		}
	}
	// No interface has this address, so passing the check opens no port.
	if refused("192.0.2.1:0", "--console-insecure") || refused("192.0.2.1:0", "--console-cert", cert, "--console-key", key) {
		t.Error("refused in spite of the flag or a certificate")
	}
}

func writeConsoleCertificate(t *testing.T) (certFile, keyFile string, roots *x509.CertPool) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(err)
	dir, certPEM := t.TempDir(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	certFile, keyFile, roots = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem"), x509.NewCertPool()
	check(os.WriteFile(certFile, certPEM, 0o600))
	check(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots.AppendCertsFromPEM(certPEM)
	return certFile, keyFile, roots
}

func TestTheConsoleOverTLS(t *testing.T) {
	t.Parallel()
	cert, key, roots := writeConsoleCertificate(t)
	s := startSensor(t, t.TempDir(), nil, "--console-cert", cert, "--console-key", key)
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	site, token := printedAccess(t, s.stderr.String())
	if cookie := s.askConsole(http.StatusSeeOther, site+"/login?token="+token, "").header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Errorf("the cookie is %s", cookie)
	}
	s.askConsole(http.StatusOK, site+"/api/v1/events", token)
	s.askConsole(http.StatusBadRequest, strings.Replace(site, "https:", "http:", 1)+"/login", "")
}

func TestDecoysNeitherServeTheConsoleNorKeepItsCookie(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	site, token := printedAccess(t, s.stderr.String())
	cookie, _, _ := strings.Cut(s.askConsole(http.StatusSeeOther, site+"/login?token="+token, "").header.Get("Set-Cookie"), ";")
	name, secret, _ := strings.Cut(cookie, "=")
	for persona := range s.urls {
		for _, path := range []string{"/", "/login", "/api/v1/events"} {
			got := s.visitor("203.0.113.7").send("GET", persona, path, "", "Cookie: theme=dark; "+cookie)
			if text := strings.ToLower(fmt.Sprint(got)); strings.Contains(text, "antlion") || strings.Contains(text, "source_ip") {
				t.Errorf("%s %s gave %v", persona, path, got)
			}
		}
	}
	for _, e := range s.events() {
		if page := s.askConsole(http.StatusOK, site+"/events/"+e.ID, token).body; !strings.Contains(page, name+"=hidden") {
			t.Errorf("the page of %s %s lacks the blanked cookie", e.Persona, e.Target)
		}
	}
	s.stop()
	stored, err := os.ReadFile(filepath.Join(s.data, "antlion.db"))
	if err != nil {
		t.Fatal(err)
	}
	if i := bytes.Index(stored, []byte(secret)); i >= 0 {
		t.Errorf("the session is in the database, after %q", stored[max(0, i-200):i])
	}
	if events := s.events(); len(events) < 9 {
		t.Errorf("the events are %+v", events)
	}
}

func TestAnAlertLinksToThePayloadsPage(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	s := startSensor(t, t.TempDir(), []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL})
	site, token := printedAccess(t, s.stderr.String())
	s.visitor("203.0.113.7").testGuardrail(frameWalk)
	link := slack.WaitFor("frame-walk").Link
	if !strings.HasPrefix(link, site+"/payloads/") || strings.Contains(link, token) {
		t.Fatalf("the alert links to %q", link)
	}
	s.askConsole(http.StatusSeeOther, link, "")
	if page := s.askConsole(http.StatusOK, link, token).body; !strings.Contains(page, hash(frameWalk)) {
		t.Errorf("%s is another payload's page", link)
	}
}

func TestTheConsoleAloneOverACopy(t *testing.T) {
	t.Parallel()
	s, copied := startSensor(t, t.TempDir(), nil, "--console", "off"), t.TempDir()
	s.visitor("203.0.113.7").testGuardrail(frameWalk)
	s.stop()
	if err := os.CopyFS(copied, os.DirFS(s.data)); err != nil {
		t.Fatal(err)
	}
	var said output
	cmd := command(nil, "console", "--data", copied, "--console", "127.0.0.1:0")
	cmd.Stderr = &said
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil {
			t.Errorf("after SIGTERM: %v\n%s", err, said.String())
		}
	}()
	eventually(t, "the login link", func() bool { return printedLink.MatchString(said.String()) })
	site, token := printedAccess(t, said.String())
	s.askConsole(http.StatusUnauthorized, site+"/api/v1/payloads", "")
	if got := s.askConsole(http.StatusOK, site+"/api/v1/payloads", token).body; !strings.Contains(got, hash(frameWalk)) {
		t.Errorf("the copy holds %s", got)
	}
}
