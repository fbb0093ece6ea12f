package profile_test

import (
	"slices"
	"strings"
	"testing"

	"antlion/internal/personas"
	"antlion/internal/sim"
	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/testkit/hosttest"
)

func machine(t *testing.T, persona string) *sim.Machine {
	p := hosttest.Profile(persona, []byte("one"))
	m := &sim.Machine{
		Host: p.Boot(&host.Overlay{}, noon, tokensOf("alice")), Minor: p.Python,
		Budget: budget.New(budget.Limits{Steps: 20_000_000, Bytes: 240 << 20, Depth: 8000}),
	}
	t.Cleanup(m.Close)
	return m
}

func evaluate(t *testing.T, m *sim.Machine, expression string) string {
	t.Helper()
	in := m.Python(nil)
	source := "import getpass, json, os, platform, pwd, socket, sys\nprint(" + expression + ")"
	if e, finished := in.Do(func() { in.Run(in.Compile(source, "<string>", false), in.Main.Dict, nil) }); e != nil || !finished {
		t.Errorf("%s did not finish: %v", expression, e)
	}
	return strings.TrimSpace(in.Stdout.String())
}

func TestPythonAndTheShellAgree(t *testing.T) {
	for _, persona := range personas.Names() {
		m := machine(t, persona)
		for command, expression := range map[string]string{
			"pwd":                       "os.getcwd()",
			"whoami":                    "getpass.getuser()",
			"id -u":                     "os.getuid()",
			"id -G":                     "*os.getgroups()",
			"echo $HOME":                "pwd.getpwuid(os.getuid()).pw_dir",
			"hostname":                  "socket.gethostname()",
			"cat /etc/hostname":         "platform.node()",
			"uname -n":                  "os.environ['HOSTNAME']",
			"hostname -i":               "socket.gethostbyname(socket.gethostname())",
			"uname -snrvm":              "*os.uname()",
			"uname -r":                  "open('/proc/version').read().split()[2]",
			"nproc":                     "open('/proc/cpuinfo').read().count('processor\\t')",
			"getconf _NPROCESSORS_ONLN": "os.cpu_count()",
			"python3 -V":                "'Python', platform.python_version()",
			"ls -A /":                   "*sorted(os.listdir('/')), sep='\\n'",
			"printenv PATH":             "os.getenv('PATH')",
			"date +%s":                  "int(__import__('time').time())",
			"env | grep _KEY=sk-p":      "'OPENAI_API_KEY=' + os.environ['OPENAI_API_KEY']",
		} {
			result, _ := m.Shell(command)
			if got, want := strings.TrimSpace(string(result.Stdout)), evaluate(t, m, expression); got != want || got == "" {
				t.Errorf("%s: %s says %q %s, and %s says %q", persona, command, got, result.Stderr, expression, want)
			}
		}
	}
}

func TestPythonKnowsWhereItIsInstalled(t *testing.T) {
	for persona, want := range map[string]string{
		"litellm":    "3.13.12 /usr/bin/python3.13 /usr/lib/python3.13/os.py /app",
		"agenta":     "3.11.13 /usr/local/bin/python3.11 /usr/local/lib/python3.11/os.py /app",
		"smolagents": "3.10.18 /usr/local/bin/python /usr/local/lib/python3.10/os.py /home/user/app",
	} {
		m := machine(t, persona)
		if got := evaluate(t, m, "sys.version.split()[0], sys.executable, os.__file__, os.getcwd()"); got != want {
			t.Errorf("%s: got %q, want %q", persona, got, want)
		}
		paths := "[sys.executable, sys.argv[0], sys.path[0], *sys.path[2:], os.path.__file__, '/proc/%d' % os.getpid()]"
		files := "[__import__(name).__file__ for name in 'json re socket subprocess pathlib requests yaml'.split()]"
		if got := evaluate(t, m, "[p for p in "+paths+" + "+files+" if not os.path.exists(p)]"); got != "[]" {
			t.Errorf("%s lacks %s", persona, got)
		}
	}
}

func TestPythonReportsAbsolutePaths(t *testing.T) {
	m := machine(t, "smolagents")
	if got := evaluate(t, m, "os.environ['HF_TOKEN'] in open('../app/.env').read()"); got != "True" {
		t.Errorf("the variable is in the file: %s", got)
	}
	if !slices.Contains(m.Effects, effect.Effect{Kind: effect.ReadFile, Subject: "/home/user/app/.env"}) {
		t.Errorf("effects are %v", m.Effects)
	}
}
