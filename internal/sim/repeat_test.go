package sim

import (
	"strings"
	"testing"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
	"antlion/internal/testkit/slow"
)

func TestOnlyARunThatReadsNothingVaryingIsRepeatable(t *testing.T) {
	for command, want := range map[string]bool{
		"id; whoami; uname -a; hostname; pwd": true, "cat /etc/passwd": true, "echo $HOME": true, "timeout 1 sleep 2": true,
		"curl http://example.com/a": true, "python3 -c 'import random, time; time.sleep(1)'": true,
		"date": false, "echo $$": false, "env": false, "echo $LITELLM_MASTER_KEY": false, "cat /proc/1/environ": false, "uptime": false,
		"touch /tmp/a; rm /tmp/a": false, "chmod 600 /etc/passwd": false, "rm /etc/passwd": false,
		"python3 -c 'import random; random.random()'": false, "python3 -c 'import time; time.time()'": false,
	} {
		h := ProfileOf("litellm", []byte("test")).Boot(&host.Overlay{}, time.Unix(1e9, 0), strings.ToLower)
		m := &Machine{Host: h, Minor: 13, Budget: budget.New(budget.Limits{Steps: 1e6, Bytes: 8 << 20, Depth: 1000})}
		m.Shell(command)
		if m.Close(); m.Repeatable() != want {
			t.Errorf("%s: repeatable is %v", command, !want)
		}
	}
}

// Each program runs on several machines in turn, so it would see what it left behind.
func TestSharedModulesKeepNothingOfARun(t *testing.T) {
	slow.Test(t)
	programs := map[string]string{}
	for _, module := range []string{"builtins", "os", "posix", "sys"} {
		for _, change := range []string{
			"d[first] = 1", "setattr(m, first, 1)", "d['mine'] = 1", "d[1] = 1", "del d[first]", "d.popitem()", "d.clear()",
			"d.update({first: 1})", "[d.pop(k) for k in names]", "d[first].mine = 1", "m.environ.mine = 1", "type(m.environ).mine = 1",
			"m.path.append('mine')", "m.stdout.mine = 1", "type(os.popen('id')).mine = 1",
		} {
			programs["import sys, "+module+" as m\nd = vars(m)\nnames = list(d)\n"+
				"first = [k for k in names if k in ('abs', 'system', 'exit')][0]\n"+
				"things = [m, d[first], os.environ, sys.stdout, os.popen('id')]\n"+
				"print(callable(d[first]), len(d) > 30, 1 in d, 'mine' in sys.path, any('mine' in dir(v) for v in things))\n"+
				"try: "+change+"\nexcept Exception: pass"] = "True True False False False"
		}
	}
	expectPrinted(t, programs)
}
