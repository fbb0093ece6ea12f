package main

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"time"

	"antlion/internal/ops/backup"
	"antlion/internal/testkit/slow"
)

// Not parallel: a fork elsewhere could hold the program open while it is being copied.
func TestAReadOnlyCopyCanBeRead(t *testing.T) {
	slow.Test(t)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	// The parent of t.TempDir is closed to other users.
	root, err := os.MkdirTemp("", "antlion-test-")
	must(err)
	data, scratch, program := filepath.Join(root, "data"), filepath.Join(root, "tmp"), filepath.Join(root, "antlion")
	t.Cleanup(func() { _, _ = os.Chmod(data, 0o700), os.RemoveAll(root) })
	must(saveSampleEvents(ctx, data))
	self, err := os.Executable()
	must(err)
	must(backup.CopyFile(program, self))
	must(os.Mkdir(scratch, 0o700))
	for path, mode := range map[string]os.FileMode{root: 0o755, program: 0o755, scratch: 0o777, data: 0o555, filepath.Join(data, "antlion.db"): 0o444} {
		must(os.Chmod(path, mode))
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, append(args, "--data", data)...)
		cmd.Dir, cmd.Env = root, []string{"TMPDIR=" + scratch}
		if os.Getuid() == 0 { // root can write anywhere
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		}
		return cmd
	}

	if out, err := command("events").CombinedOutput(); err != nil || strings.Count(string(out), "019b0000") != 4 {
		t.Fatalf("events: %v\n%s", err, out)
	}

	console := command("console", "--console", "127.0.0.1:0")
	stderr, err := console.StderrPipe()
	must(err)
	must(console.Start())
	var site, token, said string
	for lines := bufio.NewScanner(stderr); token == "" && lines.Scan(); said += lines.Text() + "\n" {
		site, token, _ = strings.Cut(strings.TrimSpace(lines.Text()), "/login?token=")
	}
	if token == "" {
		t.Fatalf("no login link in:\n%s", said)
	}
	for request, want := range map[string]int{"GET /events/019b0000-0001": http.StatusOK, "POST /triage/save?name=a&q=b": http.StatusForbidden} {
		method, path, _ := strings.Cut(request, " ")
		req, err := http.NewRequestWithContext(ctx, method, site+"/api/v1"+path, nil)
		must(err)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultClient.Do(req)
		must(err)
		if must(resp.Body.Close()); resp.StatusCode != want {
			t.Errorf("%s: status %d, want %d", request, resp.StatusCode, want)
		}
	}
	must(console.Process.Signal(syscall.SIGTERM))
	must(console.Wait())
	if left, _ := filepath.Glob(filepath.Join(scratch, "antlion-copy-*")); len(left) > 0 {
		t.Errorf("left behind: %s", left)
	}
}
