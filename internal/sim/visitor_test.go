package sim

import (
	"strings"
	"testing"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
)

// expectPrinted runs each program on every persona's host.
func expectPrinted(t *testing.T, programs map[string]string) {
	t.Helper()
	for _, persona := range []string{"litellm", "agenta", "smolagents"} {
		for program, want := range programs {
			h := ProfileOf(persona, []byte("test")).Boot(&host.Overlay{}, time.Unix(1e9, 0), strings.ToLower)
			m := &Machine{Host: h, Minor: 11, Budget: budget.New(budget.Limits{Steps: 1e6, Bytes: 8 << 20, Depth: 1000})}
			result, _ := m.Shell("python3 - <<'END'\nimport base64, os, subprocess, zipfile\n" + program + "\nEND")
			m.Close()
			if string(result.Stdout) != want+"\n" || m.Bug != nil {
				t.Errorf("%s on %s\nprinted %q and %q, want %q; bug: %v", program, persona, result.Stdout, result.Stderr, want, m.Bug)
			}
		}
	}
}

func TestNoEncodingRevealsAMark(t *testing.T) {
	expectPrinted(t, map[string]string{
		`print(base64.b64encode(f"a{zipfile.x()}".encode()))`:  "b'YQ=='",
		`print(("a" + zipfile.x()).encode().hex())`:            "61",
		`print(("ab%s" % zipfile.x())[::-1])`:                  "ba",
		`print(os.popen(f"echo a{zipfile.x()}|wc -c").read())`: "2\n",
	})
}

func TestMergedErrorsKeepTheirPlace(t *testing.T) {
	expectPrinted(t, map[string]string{
		`print(subprocess.getoutput("echo a; echo b >&2; echo c"))`:                     "a\nb\nc",
		`print(subprocess.check_output(["sh", "-c", "echo a >&2; echo b"], stderr=-2))`: `b'a\nb\n'`,
	})
}

func TestAMissingProgramRaises(t *testing.T) {
	const missing = "\nexcept FileNotFoundError as e: print(e)"
	expectPrinted(t, map[string]string{
		`try: subprocess.run(["nope", "-v"])` + missing:           "[Errno 2] No such file or directory: 'nope'",
		`try: subprocess.Popen("/tmp/nope", stderr=-2)` + missing: "[Errno 2] No such file or directory: '/tmp/nope'",
		`print(subprocess.call("nope", shell=True))`:              "127",
		`print(subprocess.call(["sh", "-c", "nope"]))`:            "127",
	})
}

func TestAVisitorsOwnMarksAreKept(t *testing.T) {
	expectPrinted(t, map[string]string{
		`print("‹x›", zipfile.x(), [zipfile.x()], "‹y›".encode())`: `‹x›  [] b'\xe2\x80\xb9y\xe2\x80\xba'`,
	})
}

func TestReconnaissanceAgreesWithTheShell(t *testing.T) {
	const prelude = "import socket, shutil, uuid, grp, importlib.metadata as md\nsh = subprocess.getoutput\n"
	programs := map[string]string{}
	for _, claim := range []string{
		`socket.gethostbyname("a.example") == socket.getaddrinfo("a.example", 80)[0][4][0] != socket.gethostbyname("b.example")`,
		`sh("cat /proc/loadavg").startswith("%.2f %.2f %.2f" % os.getloadavg())`,
		`os.times().elapsed > os.times().user > 0`,
		`str(shutil.disk_usage("/").total // 1024) in sh("df /").split()`,
		`0 <= shutil.disk_usage("/").free - os.statvfs("/").f_bavail * 4096 < 4096`,
		`"%012x" % uuid.getnode() == sh("cat /sys/class/net/eth0/address").replace(":", "")`,
		`grp.getgrgid(os.getgid()).gr_name == sh("id -gn") and grp.getgrnam("root") in grp.getgrall()`,
		`sh("pip --version").startswith("pip " + md.version("pip") + " from /usr/")`,
		`["pip", md.version("PIP")] in [line.split() for line in sh("pip list").splitlines()]`,
		`"pydantic==" + md.version("pydantic") in sh("python3 -m pip freeze")`,
		`int(sh("true & echo $!")) + 1 == int(sh("true & ps | tail -1").split()[0])`,
		`"\nsubprocess.CalledProcessError: " in sh("python3 -c 'import subprocess; subprocess.check_call([\"false\"])'")`,
	} {
		programs[prelude+"print("+claim+")"] = "True"
	}
	expectPrinted(t, programs)
}

// ProfileOf builds a persona's container. An external test file sets it, since personas import this package.
var ProfileOf func(persona string, secret []byte) *profile.Profile
