package shell_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/shell"
	"antlion/internal/testkit/hosttest"
)

func init() {
	shell.Debian = hosttest.Profile("smolagents", []byte("test"))
	shell.BusyBox = hosttest.Profile("litellm", []byte("test"))
}

// askSystem runs a command line in a persona's container, whose tokens are their own names in lower case.
func askSystem(persona, command string) (printed string, effects []effect.Effect) {
	now := time.Date(2026, time.May, 4, 12, 0, 0, 0, time.UTC)
	result := shell.Run(shell.Config{
		Host:   hosttest.Profile(persona, []byte("one")).Boot(&host.Overlay{}, now, strings.ToLower),
		Budget: budget.New(budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 1000}),
		Cause:  func(e effect.Effect) { effects = append(effects, e) },
		Gap:    func(string) {},
	}, command, nil)
	return string(result.Stdout) + string(result.Stderr), effects
}

func TestSystemInformationHasTheRealFormats(t *testing.T) {
	for _, c := range []struct{ persona, command, pattern string }{
		{"litellm", "id", `uid=0\(root\) gid=0\(root\) groups=0\(root\),1\(bin\),.*,27\(video\)`},
		{"agenta", "id; id -un; id www-data", `uid=0\(root\) gid=0\(root\) groups=0\(root\)\nroot\nuid=33\(www-data\) .*`},
		{"smolagents", "id; groups; id nosuch; echo $?", `uid=1000\(user\) gid=1000\(user\) groups=1000\(user\)\nuser\n1\nid: 'nosuch': no such user`},
		{"agenta", "uname; uname -a", `Linux\nLinux [0-9a-f]{12} \d\.\d+\.0-\S+ #.* x86_64 GNU/Linux`},
		{"litellm", "uname -a", `Linux .* x86_64 Linux`},
		{"agenta", "lsb_release -ds; getent passwd 0; getconf LONG_BIT", `Debian GNU/Linux 11 \(bullseye\)\nroot:x:0:0:root:/root:/bin/bash\n64`},
		{"smolagents", "env A=1 printenv A HF_TOKEN; env -u HOME printenv HOME; echo $?", `1\nhf_token\n1`},
		{"smolagents", "env -i A=1", `A=1`},
		{"smolagents", "ps aux", `USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND\nuser +1 .* Ssl .* python app.py\nuser .* ps aux`},
		{"agenta", "ps -eo pid=,comm= --sort=-%mem", `      8 python3.11\n      1 uvicorn\n      7 python3.11\n +\d+ ps`},
		{"litellm", "ps", `PID   USER     TIME  COMMAND\n    1 root .* \{litellm\} /usr/bin/python3.13 /usr/bin/litellm .*\n.* ps`},
		{"agenta", "pgrep -fl entrypoint; pgrep miner; echo $?", `1 uvicorn\n1`},
		{"agenta", "top -bn1", `top - 12:00:00 up .*\nTasks:   4 total(?s:.*) top`},
		{"agenta", "free -h", ` {15}total .* available\nMem: +[\d.]+Gi .*\nSwap: {13}0B +0B +0B`},
		{"agenta", "df -h /tmp", `Filesystem      Size  Used Avail Use% Mounted on\noverlay +\d+G +\d+G +\d+G +\d+% /`},
		{"agenta", "uptime; who", ` 12:00:00 up .*,  0 users,  load average: 0\.\d\d, 0\.\d\d, 0\.\d\d`},
		{"agenta", "date; date -Iseconds; date -d '2 days ago' +%-d/%m/%Y; date -d @0 +%F", `Mon May  4 12:00:00 UTC 2026\n2026-05-04T12:00:00\+00:00\n2/05/2026\n1970-01-01`},
		{"litellm", "netstat -tlnp", `Active Internet connections \(only servers\)\nProto .*\ntcp +0 +0 0.0.0.0:4000 +0.0.0.0:\* +LISTEN +1/litellm +`},
		{"smolagents", "ss -Htlnp", `LISTEN 0 +2048 +0.0.0.0:7860 +0.0.0.0:\* +users:\(\("python",pid=1,fd=6\)\)`},
		{"agenta", "ifconfig", `.*ifconfig: not found`},
		{"litellm", "lscpu", `.*lscpu: not found`},
	} {
		if got, _ := askSystem(c.persona, c.command); !regexp.MustCompile(`^` + c.pattern + `\n$`).MatchString(got) {
			t.Errorf("%s: %s printed\n%s", c.persona, c.command, got)
		}
	}
}

func TestSystemInformationAgreesWithTheFiles(t *testing.T) {
	for _, c := range []struct{ command, pattern, file string }{
		{"free", `Mem: +(\d+)`, "/proc/meminfo"},
		{"lscpu", `Model name: +(.+)`, "/proc/cpuinfo"},
		{"uptime", `average: ([\d.]+)`, "/proc/loadavg"},
		{"ip a", `inet (172[\d.]+)`, "/etc/hosts"},
		{"ifconfig", `ether (\S+)`, "/sys/class/net/eth0/address"},
		{"ifconfig eth0", `bytes (\d+)`, "/proc/net/dev"},
		{"mount", `upperdir=([^,]+)`, "/proc/mounts"},
		{"ps -p 1 -o rss=", `(\d+)`, "/proc/1/status"},
	} {
		printed, _ := askSystem("smolagents", c.command)
		content, _ := askSystem("smolagents", "cat "+c.file)
		if found := regexp.MustCompile(c.pattern).FindStringSubmatch(printed); found == nil || !strings.Contains(content, found[1]) {
			t.Errorf("%s printed\n%s\nand %s holds\n%s", c.command, printed, c.file, content)
		}
	}
}

func TestPrintingVariablesIsReported(t *testing.T) {
	for command, subject := range map[string]string{"env": "", "printenv": "", "printenv HF_TOKEN": "HF_TOKEN"} {
		if _, effects := askSystem("smolagents", command); !slices.Contains(effects, effect.Effect{Kind: effect.ReadEnv, Subject: subject}) {
			t.Errorf("%s caused %v", command, effects)
		}
	}
}

func TestSystemInformationSurvivesOddArguments(t *testing.T) {
	const commands = "id whoami groups uname hostname env printenv ps top pgrep nproc free df mount uptime w date ifconfig ip netstat ss getent getconf"
	for _, persona := range []string{"litellm", "smolagents"} {
		var script strings.Builder
		for name := range strings.FieldsSeq(commands) {
			for _, args := range []string{"''", "-", "--", "-o", "-o ,", "-d ''", "-u", "--sort", "+%", "+%9", "'('", "= =", "r get", "hosts ''"} {
				script.WriteString(name + " " + args + " >/dev/null 2>&1\n")
			}
		}
		if got, _ := askSystem(persona, script.String()+"echo alive"); got != "alive\n" {
			t.Errorf("%s printed %q", persona, got)
		}
	}
}
