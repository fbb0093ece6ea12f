package hostpath

import "testing"

func TestPaths(t *testing.T) {
	for name, want := range map[string][3]bool{ // secret, start-up, host
		"/proc/self/environ": {true, false, true}, "../.env": {true, false, true},
		"~/.ssh/id_rsa.pub":          {false, false, true},
		"/root/.ssh/authorized_keys": {false, true, true}, "/etc//cron.d/x": {false, true, true},
		"../../etc/hosts": {false, false, true}, "/tmp/x": {}, "data/etc/a.csv": {}, "environment.txt": {}, "": {},
	} {
		if got := [3]bool{IsSecret(name), IsStartup(name), IsHost(name)}; got != want {
			t.Errorf("%q: got %v, want %v", name, got, want)
		}
	}
}
