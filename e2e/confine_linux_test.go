package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"antlion/internal/testkit/slacktest"
)

const fullyConfined = "seccomp on, Landlock on"

var filterCount = regexp.MustCompile(`Seccomp_filters:\s+(\d+)`)

// addedFilters counts the threads of a process, and those with a filter that this test's process lacks.
func addedFilters(t *testing.T, pid int) (filtered, threads int) {
	t.Helper()
	inherited := filterCount.FindString(contentOf("/proc/self/status"))
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, path := range paths {
		status, err := os.ReadFile(path)
		if err != nil {
			continue // the thread has ended
		}
		threads++
		if text := string(status); filterCount.FindString(text) != inherited && strings.Contains(text, "NoNewPrivs:\t1") {
			filtered++
		}
	}
	if threads < 2 {
		t.Fatalf("found %d threads", threads)
	}
	return filtered, threads
}

func (s *sensor) awaitLog(text string) {
	s.t.Helper()
	eventually(s.t, text, func() bool { return strings.Contains(s.stderr.String(), text) })
}

func TestServeIsConfinedUnlessToldOtherwise(t *testing.T) {
	t.Parallel()
	outside, err := filepath.Abs(langflowBait)
	noErrors(t, err)
	for _, confined := range []bool{true, false} {
		var flags []string
		if !confined {
			flags = []string{"--confine=false"}
		}
		s := startSensor(t, t.TempDir(), nil, flags...)
		filtered, threads := addedFilters(t, s.cmd.Process.Pid)
		// A link made after the start has the sensor itself try a file outside.
		noErrors(t, os.Mkdir(s.data+"/baits", 0o700), os.Symlink(outside, s.data+"/baits/outside.toml"))
		if confined {
			s.awaitLog(fullyConfined)
			s.awaitLog("outside.toml: permission denied")
		} else {
			s.awaitLog("off (the confine setting is false)")
			s.awaitLangflowBait()
			threads = 0
		}
		if filtered != threads {
			t.Errorf("confined %v: %d threads are filtered, want %d", confined, filtered, threads)
		}
	}
}

func TestTheConsoleAloneIsConfined(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	_, token := printedAccess(t, s.stderr.String())
	s.stop()
	var said output
	console := command(nil, "console", "--data", s.data, "--console", "127.0.0.1:0")
	console.Stderr = &said
	noErrors(t, console.Start())
	defer func() { noErrors(t, console.Process.Signal(syscall.SIGTERM), console.Wait()) }()
	eventually(t, "the welcome", func() bool { return strings.Contains(said.String(), fullyConfined) })
	if filtered, threads := addedFilters(t, console.Process.Pid); filtered != threads {
		t.Errorf("%d of %d threads are filtered", filtered, threads)
	}
	s.askConsole(http.StatusOK, listenLines.FindStringSubmatch(said.String())[2]+"/api/v1/events", token)
}

func TestSlackOverTLSByNameWhenConfined(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	hook, err := url.Parse(slack.WebhookURL)
	noErrors(t, err)
	public, private, err := ed25519.GenerateKey(rand.Reader)
	noErrors(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"localhost"}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	roots := filepath.Join(t.TempDir(), "roots.pem")
	noErrors(t, err, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600))
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: hook.Host}))
	front.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: private}}, MinVersion: tls.VersionTLS12}
	front.StartTLS()
	t.Cleanup(front.Close)

	named := strings.Replace(front.URL, "127.0.0.1", "localhost", 1) + hook.Path
	s := startSensor(t, t.TempDir(), []string{"ANTLION_SLACK_WEBHOOK=" + named, "SSL_CERT_FILE=" + roots})
	s.awaitLog(fullyConfined)
	s.visitor("203.0.113.7").chat(classWalk)
	slack.WaitFor("203.0.113.7")
}

func TestReloadsWhenConfined(t *testing.T) {
	t.Parallel()
	places, baits := t.TempDir(), filepath.Join(t.TempDir(), "not yet")
	writeGeoIP(t, places)
	named := places + "/GeoLite2-ASN.mmdb"
	cert, key, _ := writeConsoleCertificate(t)
	s := startSensor(t, t.TempDir(), nil, "--geoip", named, "--baits", baits, "--console-cert", cert, "--console-key", key)
	s.awaitLog(fullyConfined)

	noErrors(t, os.WriteFile(baits+"/langflow.toml", []byte(contentOf(langflowBait)), 0o600))
	noErrors(t, os.Rename(places+"/GeoLite2-City.mmdb", named))
	s.awaitLangflowBait()
	s.awaitLog("GeoIP file loaded")
	s.visitor("203.0.113.7").chat("hello")
	if got := s.events("ip:203.0.113.7"); len(got) != 1 || got[0].Geo.Country != "SE" {
		t.Errorf("after the GeoIP file was replaced: %+v", got)
	}

	newCert, newKey, roots := writeConsoleCertificate(t)
	noErrors(t, os.Rename(newCert, cert), os.Rename(newKey, key))
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	site, token := printedAccess(t, s.stderr.String())
	s.askConsole(http.StatusOK, site+"/api/v1/events", token)

	noErrors(t, os.Rename(baits, baits+".old"), os.Mkdir(baits, 0o700))
	s.awaitLog("restart to use it")
}
