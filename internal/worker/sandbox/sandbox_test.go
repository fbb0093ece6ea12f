package sandbox

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/sim"
	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
)

func TestDisksAreBoundedAndExpire(t *testing.T) {
	d, now := newDisks(), time.Now()
	for i := range 40 {
		d.put(fmt.Sprint(i), make([]byte, host.MaxOverlaySize/2), now)
	}
	if d.bytes > maxDiskBytes || d.get("0", now) != nil || d.get("39", now) == nil {
		t.Errorf("%d bytes are kept, or the wrong ones", d.bytes)
	}
	if d.get("38", now.Add(diskLifetime+time.Second)) != nil {
		t.Error("files outlived their day")
	}
}

func TestEachVersionOfAFileIsEvidence(t *testing.T) {
	var w writtenFiles
	for _, content := range []string{"", "first", "first and more", "", "second"} {
		w.add("/tmp/a", []byte(content))
	}
	if files := w.evidence(); len(files) != 2 || string(files[0].Data) != "first and more" || string(files[1].Data) != "second" {
		t.Errorf("kept %q", files)
	}
}

func TestEmptyFilesAndSharedOpeningsCostNoEvidence(t *testing.T) {
	var w writtenFiles
	for i := range maxFiles {
		w.add(fmt.Sprint("/tmp/", i), nil)
	}
	for _, end := range []string{"first", "second"} {
		w.add("/tmp/a", []byte(strings.Repeat("#", 1000)+end))
	}
	if files := w.evidence(); len(files) != 2 {
		t.Errorf("kept %d files", len(files))
	}
}

var (
	secret = []byte("the secret of this install")
	mint   = honeytoken.NewMint(secret, nil, nil)
)

func testContainer(b *profile.Builder) {
	b.Debian(profile.Bookworm, 12)
	b.InstallPython("/usr/local", 12, "")
	b.Folders(0o755, "/tmp/cache")
	b.File("/usr/bin/wget", 0o755, "")
	b.Setenv("HF_TOKEN=«HF_TOKEN»")
	b.StartPython("/main.py", []string{"main.py"}, host.Process{PID: 1, Name: "python"})
}

func init() { Offer("test", testContainer) }

func settingFor(owner string) setting {
	s := New("test", secret, mint, nil)
	return setting{Persona: s.persona, Draws: s.draws, Now: time.Now(), Tokens: mint.Tokens(owner)}
}

func (s setting) shell(script string) (printed string, o outcome) {
	o = s.use(func(m *sim.Machine) {
		result, _ := m.Shell(script)
		printed = string(result.Stdout) + string(result.Stderr)
	})
	return printed, o
}

func TestOnlyTheHostsTokensAreLeaks(t *testing.T) {
	own, another := mint.Token("HF_TOKEN", "a"), mint.Token("HF_TOKEN", "b")
	for script, want := range map[string]bool{
		"for i in $(seq 100); do echo >/tmp/$i; cat /tmp/$i; done; echo $HF_TOKEN": true,
		"ln -s /proc/self/environ /tmp/e; base64 /tmp/e":                           true,
		"echo " + another + " >/tmp/a; cat /tmp/a":                                 false,
	} {
		_, o := settingFor("a").shell(script)
		if got := o.Trace.Tokens; slices.Contains(got, own) != want || slices.Contains(got, another) {
			t.Errorf("%s leaked %q", script, got)
		}
	}
}

func TestAWorkerIsNotGivenTheSecret(t *testing.T) {
	s := settingFor("a")
	if bytes.Contains(worker.Pack(s), secret) {
		t.Error("the setting holds the install's secret")
	}
	direct := profile.New("test", testContainer, secret).Boot(&host.Overlay{}, s.Now, strings.ToLower)
	if name, _ := s.shell("hostname"); name != direct.Name+"\n" {
		t.Errorf("the worker's host is %q, and the install's %q", name, direct.Name)
	}
}

func TestADiskKeepsEveryKindOfChange(t *testing.T) {
	const change = "cd /tmp; mkdir d; echo one >d/a; ln -s d/a l; chmod 600 d/a; " +
		"rmdir cache; cp /proc/self/environ env; "
	const look = "ls -l --full-time /tmp /tmp/d; cat /tmp/l /tmp/env"
	s := settingFor("a")
	want, _ := s.shell(change + look)
	_, first := s.shell(change)
	s.Disk = first.Disk
	if got, _ := s.shell(look); got != want || !strings.Contains(got, s.Tokens["HF_TOKEN"]) {
		t.Errorf("the next request saw\n%s\nand the same one\n%s", got, want)
	}
}

func TestAFullDiskIsAccepted(t *testing.T) {
	s := settingFor("a")
	o := s.use(func(m *sim.Machine) {
		for i := 0; m.Host.WriteFile(fmt.Sprint("/tmp/", i), make([]byte, 4080)) == nil; {
			i++
		}
		m.Memory = make([]byte, 80<<10)
	})
	if err := o.check(s); err != nil || len(o.Disk) < host.MaxOverlaySize {
		t.Errorf("a disk of %d bytes: %v", len(o.Disk), err)
	}
}

func TestImpossibleOutcomesAreRefused(t *testing.T) {
	s := settingFor("a")
	for name, o := range map[string]outcome{
		"long delay":       {Delay: time.Hour},
		"negative delay":   {Delay: -1},
		"large disk":       {Disk: make([]byte, maxDisk+1)},
		"many files":       {Trace: capture.Trace{Files: make([]capture.File, maxFiles+1)}},
		"large file":       {Trace: capture.Trace{Files: []capture.File{{Data: make([]byte, maxFileBytes+1)}}}},
		"unknown severity": {Trace: capture.Trace{Run: capture.Run{Severity: capture.SeverityCritical + 1}}},
		"many effects":     {Trace: capture.Trace{Run: capture.Run{Effects: make([]capture.Effect, 257)}}},
		"long command":     {Trace: capture.Trace{Run: capture.Run{Commands: []string{strings.Repeat("a", 65<<10)}}}},
		"broken text":      {Trace: capture.Trace{Run: capture.Run{Indicators: []string{"\xff"}}}},
		"unknown gap":      {Trace: capture.Trace{Gaps: []capture.Gap{{Kind: "perl"}}}},
		"another's token":  {Trace: capture.Trace{Tokens: []string{mint.Token("HF_TOKEN", "b")}}},
	} {
		if o.check(s) == nil {
			t.Errorf("%s is accepted", name)
		}
	}
	forged := outcome{Trace: capture.Trace{Files: []capture.File{{Hash: capture.HashOf("b"), Data: []byte("a")}}}}
	if err := forged.check(s); err != nil || forged.Trace.Files[0].Hash != capture.HashOf("a") {
		t.Errorf("a worker's hash was believed, or %v", err)
	}
}
