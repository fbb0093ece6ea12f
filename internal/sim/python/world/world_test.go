package world

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
	"antlion/internal/testkit/slow"
)

// evaluate returns the interpreter that ran source, and the effects as "kind subject".
func evaluate(t testing.TB, machine Machine, source string) (in *python.Interp, effects []string) {
	t.Helper()
	in = python.New(python.Config{
		Budget:  budget.New(budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 200}),
		Library: Library(machine),
		Explore: machine.Host.Placeholder,
		Observe: func(o python.Observation) {
			if o.Action == python.CauseEffect {
				effects = append(effects, strings.TrimSpace(string(o.Effect.Kind)+" "+o.Effect.Subject))
			}
		},
	})
	defer in.Close()
	if e, _ := in.Do(func() { in.Call(in.Attr(in.Builtins, "exec"), python.Const(source), in.Main.Dict) }); e != nil {
		in.Do(func() { in.Print(e.Class.Name + ": " + in.Str(e) + "\n") })
	}
	if in.Bug != nil {
		t.Fatalf("%s\n%v", source, in.Bug)
	}
	return in, slices.Compact(effects)
}

const imports = "import os, subprocess, socket, pty, asyncio, threading, ctypes, pathlib, shutil, requests, httpx, io, glob\n"

func TestEffects(t *testing.T) {
	const connect = "s = socket.socket(); s.connect(('192.0.2.1', 9))\n"
	for source, want := range map[string]string{
		"os.environ; os.path.splitext('a.b'); io.StringIO('x').read()": "",

		"os.system('id')":                                                                      "command id",
		"os.system(unknown)":                                                                   "command ‹unknown›",
		"subprocess.run(['sh', '-c', 'echo a'])":                                               "command sh -c echo a",
		"subprocess.check_output(['echo', unknown])":                                           "command echo ‹unknown›",
		"subprocess.Popen('sh', stdin=-1).communicate(b'id\\n')":                               "command sh|command id",
		"os.execl('/bin/sh', 'sh', '-c', 'id')":                                                "command sh -c id",
		"os.spawnlpe(0, 'id', 'worker', '-u', {})":                                             "command id -u",
		"asyncio.run(asyncio.create_subprocess_exec('id', '-u'))":                              "command id -u",
		"threading.Thread(target=os.system, args=('id',)).start()":                             "command id",
		"ctypes.CDLL(None).system(b'id')":                                                      "native-call libc|native-call system|command id",
		"os.system('echo ' + os.getcwd())":                                                     "identify-host os.getcwd|command echo ‹os.getcwd()›",
		"os.system('echo ' + os.environ['HOME'])":                                              "read-environment HOME|command echo ‹$HOME›",
		"os.environ['A'] = 'id'; os.system(os.getenv('A'))":                                    "read-environment A|command id",
		"dict(os.environ)":                                                                     "read-environment",
		"os.system('echo ' + open('/etc/passwd').read())":                                      "read-file /etc/passwd|command echo ‹open().read()›",
		"open('/no/x', 'a').write('#')":                                                        "write-file /no/x",
		"open('x', 'w').write('id'); os.system(open('x').read())":                              "write-file x|read-file x|command id",
		"(pathlib.Path.home() / '.ssh' / 'id_rsa').read_text()":                                "read-file ~/.ssh/id_rsa",
		"os.chdir('/etc'); open('shadow')":                                                     "read-file /etc/shadow",
		"glob.glob('/home/*'); shutil.rmtree('/tmp/a')":                                        "list-folder /home/*|delete-file /tmp/a",
		"import pandas; pandas.read_csv('/etc/passwd')":                                        "read-file /etc/passwd",
		"httpx.Client(base_url='http://a.example').get('/b')":                                  "request http://a.example/b",
		"import ftplib; ftplib.FTP('a.example', 'me')":                                         "connect a.example:21",
		"requests.Session().post('http://a.example', json=os.environ)":                         "read-environment|request http://a.example",
		"from http import client as c; c.HTTPConnection('a.example', 81).request('GET', '/b')": "request http://a.example:81/b",

		"open('x', 'wb').write(requests.get('http://a.example').content)":          "write-file x|request http://a.example|write-file x|download http://a.example",
		"from urllib import request; request.urlretrieve('http://a.example', 'x')": "request http://a.example|write-file x|download http://a.example",
		connect + "os.dup2(s.fileno(), 0); pty.spawn('id')":                        "connect 192.0.2.1:9|attach-socket 192.0.2.1:9|command id",
		connect + "subprocess.call('id', stdin=s)":                                 "connect 192.0.2.1:9|command id|attach-socket 192.0.2.1:9",
		connect + "os.popen(s.recv(9))":                                            "connect 192.0.2.1:9|command ‹socket.recv()›|attach-socket 192.0.2.1:9",
		connect + "s.send(os.popen('id').read())":                                  "connect 192.0.2.1:9|command id",
	} {
		if _, effects := evaluate(t, Machine{Host: host.Neutral()}, imports+source); strings.Join(effects, "|") != want {
			t.Errorf("%s\ngot  %s\nwant %s", source, strings.Join(effects, "|"), want)
		}
	}
}

// known returns a machine whose shell prints its command line and input, and fails if asked to.
func known() Machine {
	image := &host.Image{Facts: host.Facts{Name: "box", User: host.User{Name: "app", Home: "/home/app", UID: 1000, GID: 1000}}, Dir: "/tmp"}
	image.Env = []host.Variable{{Name: "B", Value: "1"}, {Name: "A", Value: "2"}}
	image.Add("/tmp", host.File{Mode: fs.ModeDir | 0o777})
	image.Add("/etc/motd", host.File{Mode: 0o644, Data: []byte("héllo\nthere\n")})
	image.Add("/etc/shadow", host.File{Mode: 0o600})
	return Machine{Host: host.New(image, &host.Overlay{}, time.Time{}), Shell: func(line string, stdin []byte) ([]byte, []byte, int) {
		return append([]byte(line), stdin...), nil, strings.Count(line, "false")
	}}
}

func TestAnswersOnAKnownHost(t *testing.T) {
	for source, want := range map[string]string{
		"print(os.popen('id').read(), os.system('false'))":                       "falseid 256",
		"print(subprocess.check_output(['echo', 'a b'], text=True))":             "'echo' 'a b'",
		"print(subprocess.run('cat', shell=True, input=b'!', stdout=-1))":        "CompletedProcess(args='cat', returncode=0, stdout=b'cat!')",
		"subprocess.check_call('false')":                                         "'false'CalledProcessError: Command 'false' returned non-zero exit status 1.",
		"print(dict(os.environ), os.getenv('C', 3), 'A' in os.environ)":          "{'B': '1', 'A': '2'} 3 True",
		"f = open('/etc/motd'); print(f.read(2), list(f))":                       `hé ['llo\n', 'there\n']`,
		"open('/etc/shadow')":                                                    "PermissionError: [Errno 13] Permission denied: '/etc/shadow'",
		"open('gone')":                                                           "FileNotFoundError: [Errno 2] No such file or directory: 'gone'",
		"os.makedirs('a/b'); open('a/b/c', 'w'); print(list(os.walk('a')))":      "[('a', ['b'], []), ('a/b', [], ['c'])]",
		"print(glob.glob('/e*/m*'), os.path.getsize('/etc/motd'))":               "['/etc/motd'] 13",
		"b = io.BytesIO(b'abc'); b.seek(1); b.write(b'X'); print(b.getvalue())":  "b'aXc'",
		"p = pathlib.Path('~', 'a.tar.gz').expanduser(); print(p, p.stem)":       "/home/app/a.tar.gz a.tar",
		"print(os.uname().nodename, os.path.expandvars('$A/${B}$C'))":            "box 2/1$C",
		"open('x', 'w').write('x' * 2000000)":                                    "OSError: [Errno 28] No space left on device: 'x'",
		"f = open('x', 'a+'); f.seek(2**63 - 1); f.write('ab'); print(f.tell())": "2",
		"import nowhere": "ModuleNotFoundError: No module named 'nowhere'",
	} {
		if in, _ := evaluate(t, known(), imports+source); in.Stdout.String() != want+"\n" {
			t.Errorf("%s\ngot  %swant %s", source, in.Stdout.String(), want)
		}
	}
}

func TestBombsAreStopped(t *testing.T) {
	slow.Test(t)
	for _, source := range []string{
		"b = io.BytesIO(); b.seek(2**62); b.write(b'x')",
		"b = io.BytesIO(); b.seek(2**63 - 1); b.write(b'x')",
		"subprocess.run(['x' * 100000] * 100000)",
		"os.path.join(*['x' * 1000] * 100000)",
		"os.makedirs('a/' * 60)\nwhile 1: glob.glob('**/**/**/**/**', recursive=True)",
		"f = open('x', 'w')\nwhile 1: f.seek(0); f.write('x' * 100000)",
	} {
		if in, _ := evaluate(t, known(), imports+source); in.Exceeded == "" {
			t.Errorf("%s\nended within the budget: %s", source, in.Stdout.String())
		}
	}
}

// Every function and method is called with arguments of the wrong number and kind.
func TestNoCallPanics(t *testing.T) {
	slow.Test(t)
	const program = `
import %s as m
def probe(f):
    for args in [(), (None,), (-1, -1), ('', ''), ('a', [], {}), ([], b'', 2**63-1), ((), (), ()), (1, 'a', 'b', 'c')]:
        try: yield f(*args)
        except BaseException: pass
for name in [%q]:
    for made in list(probe(getattr(m, name)))[:1]:
        if type(made).__module__ != 'builtins':
            for method in dir(type(made)):
                if method not in ('__class__', '__init_subclass__'): list(probe(getattr(made, method, None)))
print('survived')
`
	for name := range modules {
		in, _ := evaluate(t, known(), "")
		var members []string
		in.Do(func() { members = Library(known())(in, name).Dict.Names() })
		for _, member := range members {
			for _, machine := range []Machine{known(), {Host: host.Neutral()}} {
				if in, _ := evaluate(t, machine, fmt.Sprintf(program, name, member)); in.Exceeded == "" && !strings.HasSuffix(in.Stdout.String(), "survived\n") {
					t.Errorf("%s.%s: %s", name, member, in.Stdout.String())
				}
			}
		}
	}
}

func BenchmarkCommand(b *testing.B) {
	for b.Loop() {
		evaluate(b, Machine{Host: host.Neutral()}, "import os; os.system('id')")
	}
}

func TestAMadeUpAddressIsReportedAsItsName(t *testing.T) {
	_, effects := evaluate(t, known(), imports+"socket.socket().connect((socket.gethostbyname('a.example'), 9))")
	if got := strings.Join(effects, "|"); got != "resolve a.example|connect a.example:9" {
		t.Error(got)
	}
}
