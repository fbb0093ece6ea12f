package shell

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	words "mvdan.cc/sh/v3/shell"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/testkit/slow"
)

const toolInput = "root:x:0:0:root:/root:/bin/sh\napp:x:1000:1000::/app:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n"

// A toolBench runs single commands in /app, among a few files, with toolInput as their input.
type toolBench struct {
	host    *host.Host
	reports []string
}

var toolImage = sync.OnceValue(func() *host.Image {
	im := &host.Image{Dir: "/app", Env: []host.Variable{{Name: "PATH", Value: "/bin"}}}
	im.Add("/app", host.File{Mode: fs.ModeDir | 0o755})
	im.Add("/tmp", host.File{Mode: fs.ModeDir | 0o777})
	for name := range commands {
		im.Add("/bin/"+name, host.File{Mode: 0o755, Data: []byte("\x7fELF")})
	}
	return im
})

func newToolBench(t *testing.T) *toolBench {
	t.Helper()
	h := host.New(toolImage(), &host.Overlay{}, time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC))
	for _, err := range []error{
		h.Mkdir("d", 0o755), h.Mkdir("d/sub", 0o755), h.Symlink("a.txt", "link"),
		h.WriteFile("a.txt", []byte(toolInput)), h.WriteFile("n.txt", []byte("10\n9\n9\n2\n33\n")),
		h.WriteFile("d/b.conf", []byte("KEY=a.b\n\t[x]\n")), h.WriteFile("d/sub/c.b64", []byte("aWQK\n")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return &toolBench{host: h}
}

// exec returns standard output, standard error and "[status]", or the resource that ran out.
func (b *toolBench) exec(t *testing.T, argv []string) (result string) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			exceeded, ok := r.(budget.Exceeded)
			if result = "out of " + string(exceeded); !ok {
				t.Errorf("%q: panic: %v", argv, r)
			}
		}
	}()
	c := Config{
		Host: b.host.Fork(), Budget: budget.New(budget.Limits{Steps: 200_000, Bytes: 4 << 20, Depth: 100}),
		Cause: func(e effect.Effect) { b.reports = append(b.reports, string(e.Kind)+" "+e.Subject) },
		Gap:   func(gap string) { b.reports = append(b.reports, "gap "+gap) },
	}
	var line strings.Builder
	for _, arg := range argv {
		line.WriteString("'" + strings.ReplaceAll(arg, "'", `'\''`) + "' ")
	}
	r := Run(c, line.String(), []byte(toolInput))
	return fmt.Sprintf("%s%s[%d]", r.Stdout, r.Stderr, r.Status)
}

// lines runs commands that " ; " separates, and returns the result of the last.
func (b *toolBench) lines(t *testing.T, script string) (result string) {
	t.Helper()
	for line := range strings.SplitSeq(script, " ; ") {
		argv, err := words.Fields(line, func(string) string { return "" })
		if err != nil {
			t.Fatal(err)
		}
		result = b.exec(t, argv)
	}
	return result
}

// testdata/tools.txt was recorded from Debian 12's tools, with LC_ALL=C, among the bench's files.
func TestToolsPrintWhatTheRealOnesDo(t *testing.T) {
	recorded, err := os.ReadFile("testdata/tools.txt")
	if err != nil {
		t.Fatal(err)
	}
	for entry := range strings.SplitSeq(strings.TrimSpace(string(recorded))[2:], "\n$ ") {
		line, want, _ := strings.Cut(entry, "\n")
		if got := newToolBench(t).lines(t, line); got != want {
			t.Errorf("%s\n got %q\nwant %q", line, got, want)
		}
	}
}

func TestToolsChangeFiles(t *testing.T) {
	for script, want := range map[string]string{
		"ls -l n.txt link":                                                                    "lrwxrwxrwx 1 root root  5 Jan  1 00:00 link -> a.txt\n-rw-r--r-- 1 root root 12 Jan  1 00:00 n.txt\n[0]",
		"mkdir -p x/y/z ; touch x/y/f ; find x":                                               "x\nx/y\nx/y/f\nx/y/z\n[0]",
		"cp -r d e ; mv e f ; rm -r d ; find . -name c.b64":                                   "./f/sub/c.b64\n[0]",
		"chmod u+x,go= n.txt ; cp n.txt d ; stat -c %a d/n.txt":                               "700\n[0]",
		"chmod 755 n.txt ; chmod -x n.txt ; stat -c %a n.txt":                                 "644\n[0]",
		"sed -i /9/d n.txt ; cat n.txt":                                                       "10\n2\n33\n[0]",
		"gzip n.txt ; gunzip n.txt.gz ; head -1 n.txt":                                        "10\n[0]",
		"tee -a n.txt ; wc -l n.txt":                                                          "8 n.txt\n[0]",
		"dd if=/dev/urandom of=r bs=1k count=2 ; wc -c r":                                     "2048 r\n[0]",
		"find d -delete ; ls":                                                                 "a.txt\nlink\nn.txt\n[0]",
		"mktemp ; mktemp ; find /tmp -name 'tmp.*' -perm 600 -o -type f -delete ; du -s /tmp": "4\t/tmp\n[0]",
		"find d -type f -exec wc -l {} ';'":                                                   "2 d/b.conf\n1 d/sub/c.b64\n[0]",
		"find d -type f -exec grep -l KEY {} +":                                               "d/b.conf\n[0]",
		`awk 'BEGIN {system("echo hi")}'`:                                                     "hi\n[0]",
		"du -h d":                                                                             "8.0K\td/sub\n16K\td\n[0]",
		"realpath link":                                                                       "/app/a.txt\n[0]",
	} {
		if got := newToolBench(t).lines(t, script); got != want {
			t.Errorf("%s\n got %q\nwant %q", script, got, want)
		}
	}
}

func TestToolsReportEffectsAndGaps(t *testing.T) {
	for script, want := range map[string][]string{
		"cat d/../a.txt":         {"read-file /app/a.txt"},
		"ls --foo d":             {"gap ls --foo", "list-folder /app/d"},
		"cp a.txt /tmp":          {"read-file /app/a.txt", "write-file /tmp/a.txt"},
		"rm -rf d":               {"delete-file /app/d"},
		"grep -r KEY .":          {"list-folder /app", "read-file /app/d/b.conf"},
		"tar czf /tmp/x d/sub":   {"read-file /app/d/sub/c.b64", "write-file /tmp/x"},
		"awk '{getline; print}'": {"gap awk getline"},
	} {
		b := newToolBench(t)
		if b.lines(t, script); !slices.Equal(b.reports, want) {
			t.Errorf("%s: got %q, want %q", script, b.reports, want)
		}
	}
}

func TestToolsUseBusyBoxWords(t *testing.T) {
	b := newToolBench(t)
	b.host.BusyBox = true
	for line, want := range map[string]string{
		"cat x": "cat: can't open 'x': No such file or directory\n[1]",
		"ls x":  "ls: x: No such file or directory\n[1]",
		"rm x":  "rm: can't remove 'x': No such file or directory\n[1]",
	} {
		if got := b.lines(t, line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestToolBombsRunOutOfBudget(t *testing.T) {
	for _, script := range []string{
		"seq 99999999999",
		"awk 'BEGIN {while (1) x++}'",
		`awk 'BEGIN {s = "x"; while (1) s = s s}'`,
		"awk '{$999999999 = 1}'",
		"awk '" + strings.Repeat("(", 5000) + "'",
		"awk 'BEGIN {print 1" + strings.Repeat("+1", 5000) + "}'",
		"sed '" + strings.Repeat("s/.*/&&&&&&&&/;", 20) + "'",
		"grep -E '(" + strings.Repeat("a?", 500) + "){1000}'",
		"find " + strings.Repeat("! ", 5000),
		"expr " + strings.Repeat("'(' ", 5000),
		"head -c 1G" + strings.Repeat(" /dev/zero", 100),
		"dd if=/dev/zero of=z bs=64k count=1 ; gzip z ; zcat" + strings.Repeat(" z.gz", 100),
		"dd if=/dev/zero of=z bs=16k count=1 ; sed 's/.*b\\|./x/g' z",
	} {
		if got := newToolBench(t).lines(t, script); !strings.HasPrefix(got, "out of ") {
			t.Errorf("%.60s: got %.60q", script, got)
		}
	}
}

func TestToolsSurviveOddArguments(t *testing.T) {
	slow.Test(t)
	tools := strings.Fields(`cat ls stat file find mkdir rmdir rm cp mv ln touch chmod chown chattr mktemp readlink realpath basename dirname
		du dd tee tar unzip grep head tail cut tr wc sort uniq rev tac seq yes expr strings sed sed sed awk awk awk base64 base32 xxd od md5sum gzip zcat`)
	pieces := append(strings.Fields(`- -- -1 0 1 99999999999999999999 + . .. / d a.txt link /dev/zero ( ) [ ] { } \ * $ ^ , ; = ! " % & | s s/ /a/ XXX é
		-n -c -f -d -r -o -e -k -t -l -p -s -w -F -A -size -type -name -perm bs= count= print printf $1 substr( gsub( ++ if for x ~ ? :`), "", " ", "\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 15000 {
		argv := []string{tools[random.IntN(len(tools))]}
		for range random.IntN(5) {
			var arg string
			for range 1 + random.IntN(2)*random.IntN(6) {
				arg += pieces[random.IntN(len(pieces))]
			}
			argv = append(argv, arg)
		}
		b := newToolBench(t)
		b.host.BusyBox = random.IntN(4) == 0
		if got := b.exec(t, argv); strings.Contains(got, "%!(") && !strings.Contains(strings.Join(argv, ""), "%") {
			t.Errorf("%q: a format shows in %q", argv, got)
		}
	}
}
