package main

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/maxmind/mmdbwriter"
	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the command on the tests' PATH as "antlion".
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"antlion": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			// Under the race detector every process would wait a second before it exits.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":         scriptStatus,
			"dbip-mirror":    scriptMirror,
			"slack-stand-in": scriptSlack,
		},
	})
}

// scriptStatus is "status N PROGRAM ARG...": exec, expecting exit status N.
func scriptStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// serveToScript runs a local server until the script ends, with its URL in a variable.
func serveToScript(ts *testscript.TestScript, variable string, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv(variable, server.URL)
}

// scriptMirror is "dbip-mirror": it serves empty DB-IP files under $MIRROR/free.
func scriptMirror(ts *testscript.TestScript, _ bool, _ []string) {
	kinds := map[string]string{"/free/dbip-city": "DBIP-City-Lite", "/free/dbip-asn": "GeoLite2-ASN"}
	serveToScript(ts, "MIRROR", func(w http.ResponseWriter, r *http.Request) {
		edition, _, _ := strings.Cut(r.URL.Path, "-lite-")
		tree, err := mmdbwriter.New(mmdbwriter.Options{DatabaseType: kinds[edition]})
		if err != nil || kinds[edition] == "" {
			http.NotFound(w, r)
			return
		}
		packed := gzip.NewWriter(w)
		defer packed.Close()
		_, _ = tree.WriteTo(packed) // a failure shows in the download
	})
}

// scriptSlack is "slack-stand-in": it answers at $SLACK, and writes the path and
// body of the latest request to slack.log.
func scriptSlack(ts *testscript.TestScript, _ bool, _ []string) {
	log := ts.MkAbs("slack.log")
	serveToScript(ts, "SLACK", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a failure here or in the next line shows in the log
		_ = os.WriteFile(log, fmt.Appendf(nil, "%s %s\n", r.URL.Path, body), 0o600)
		switch {
		case strings.HasPrefix(r.URL.Path, "/services/"):
			fmt.Fprint(w, "ok")
		case r.URL.Path == "/api/chat.postMessage":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"ok":true,"channel":"C0123","ts":"1.2"}`)
		default:
			http.Error(w, "no_service", http.StatusNotFound)
		}
	})
}
