package confine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"
)

// inChild runs body in a process of its own, since confinement cannot be undone. It
// returns what that printed. The folder is the child's to use, and removed by the parent.
func inChild(t *testing.T, body func(dir string)) string {
	t.Helper()
	if dir := os.Getenv("CONFINE_TEST_DIR"); dir != "" {
		body(dir)
		if !t.Failed() {
			syscall.Exit(0) // before the test runner writes coverage or its like
		}
		t.FailNow()
	}
	cmd := exec.Command(os.Args[0], "-test.run", "^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	cmd.Env = append(os.Environ(), "CONFINE_TEST_DIR="+t.TempDir(), "GORACE=halt_on_error=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func mustApply(t *testing.T, p Policy) {
	t.Helper()
	if s := Apply(p); s.String() != "seccomp on, Landlock on" || s != Current() {
		t.Fatalf("applied %v, and the current state is %v", s, Current())
	}
}

func put(path string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("text"), 0o600))
}

func read(path string) error {
	_, err := os.ReadFile(path)
	return err
}

func runEcho() error { return syscall.Exec("/bin/echo", []string{"echo", "a program ran"}, nil) }

func outsideActs(dir string) map[string]func() error {
	outside := dir + "/outside/file"
	return map[string]func() error{
		"read":     func() error { return read(outside) },
		"list":     func() error { _, err := os.ReadDir(dir + "/outside"); return err },
		"write":    func() error { return os.WriteFile(outside, nil, 0o600) },
		"create":   func() error { return put(outside + "2") },
		"truncate": func() error { return os.Truncate(outside, 0) },
		"chmod":    func() error { return os.Chmod(outside, 0o600) },
		"symlink":  func() error { return errors.Join(os.Symlink(outside, dir+"/own/link"), os.Remove(dir+"/own/link")) },
		"parent":   func() error { return read(fmt.Sprintf("/proc/%d/cmdline", os.Getppid())) },
	}
}

func TestWithoutConfinementAllOfItWorks(t *testing.T) {
	out := inChild(t, func(dir string) {
		must(t, put(dir+"/outside/file"), put(dir+"/own/file"))
		for _, act := range outsideActs(dir) {
			must(t, act())
		}
		must(t, runEcho())
	})
	if out != "a program ran\n" {
		t.Errorf("the child printed %q", out)
	}
}

func TestEveryThreadIsRefused(t *testing.T) {
	out := inChild(t, func(dir string) {
		must(t, put(dir+"/outside/file"), put(dir+"/own/file"))
		var started, finished sync.WaitGroup
		confined := make(chan struct{})
		onNewThread := func() {
			started.Add(1)
			finished.Go(func() {
				runtime.LockOSThread()
				started.Done()
				<-confined
				if err := runEcho(); !errors.Is(err, syscall.EPERM) {
					t.Errorf("exec: %v", err) // Landlock alone would give EACCES
				}
				for name, act := range outsideActs(dir) {
					if err := act(); !errors.Is(err, os.ErrPermission) {
						t.Errorf("%s: %v", name, err)
					}
				}
			})
		}
		for range 8 {
			onNewThread()
		}
		started.Wait()
		mustApply(t, Policy{Write: []string{dir + "/own"}})
		for range 8 {
			onNewThread()
		}
		close(confined)
		finished.Wait()
		_, zoneErr := time.LoadLocation("Europe/Stockholm")
		_, listErr := os.ReadDir("/proc/self/fd")
		must(t, put(dir+"/own/sub/new"), os.Rename(dir+"/own/sub/new", dir+"/own/file"), read(dir+"/own/file"),
			zoneErr, listErr, read("/proc/self/stat"), read("/proc/stat"))
	})
	if out != "" {
		t.Errorf("the child printed %q", out)
	}
}

func TestReplacedFilesStayReadable(t *testing.T) {
	inChild(t, func(dir string) {
		must(t, os.Chdir(dir), put("plain/file"), put("archive/site/1"), put("live/site/README"), put("versions/v1/file"),
			put("run/resolv.conf"), put("etc/hosts"), put("folder/file"), put("elsewhere/file"), put("secret/file"), put("tmp/scratch/file"),
			os.Symlink("../../archive/site/1", "live/site/file"), os.Symlink("v1", "versions/current"),
			os.Symlink("../run/resolv.conf", "etc/resolv.conf"), os.Symlink("../elsewhere/file", "folder/link"))
		operator := exec.Command("sh", "-ec", `read go
			for f in plain/file run/resolv.conf etc/hosts elsewhere/file; do echo new > new; mv new $f; done
			echo new > archive/site/2; ln -sfn ../../archive/site/2 live/site/file
			mkdir versions/v2; echo new > versions/v2/file; ln -sfn v2 versions/current`)
		signal, err := operator.StdinPipe()
		must(t, err, operator.Start())
		resolverFiles = []string{"etc/resolv.conf", "etc/hosts"}
		mustApply(t, Policy{Read: []string{"plain/file", "live/site/file", "versions/current/file", "folder", "missing"}, Scratch: dir + "/tmp/scratch"})
		_, err = fmt.Fprintln(signal)
		must(t, err, operator.Wait())
		for _, path := range strings.Fields("plain/file live/site/file versions/current/file folder/link etc/resolv.conf etc/hosts") {
			if text, err := os.ReadFile(path); string(text) != "new\n" || put(path) == nil {
				t.Errorf("%s holds %q (%v), or can be written", path, text, err)
			}
		}
		if read("secret/file") == nil {
			t.Error("a neighbouring folder can be read")
		}
		must(t, os.RemoveAll(dir+"/tmp/scratch"))
	})
}

// The stub stands in for whichever server resolv.conf names, so nothing leaves loopback.
func TestNamesResolveAsTheyDidBefore(t *testing.T) {
	var printed []string
	for _, mode := range []string{"free", "confined"} {
		t.Run(mode, func(t *testing.T) {
			printed = append(printed, inChild(t, func(string) {
				stub, err := net.ListenPacket("udp", "127.0.0.1:0")
				must(t, err)
				go answerLookups(stub)
				net.DefaultResolver.Dial = func(ctx context.Context, _, server string) (net.Conn, error) {
					fmt.Println(server)
					return new(net.Dialer).DialContext(ctx, "udp", stub.LocalAddr().String())
				}
				if mode == "confined" {
					mustApply(t, Policy{})
				} else {
					net.DefaultResolver.PreferGo = true
				}
				found, err := net.DefaultResolver.LookupIP(t.Context(), "ip4", "hooks.example.com.")
				must(t, err)
				fmt.Println(found)
			}))
		})
	}
	if len(printed) != 2 || printed[0] != printed[1] || !strings.Contains(printed[1], "[192.0.2.53]") {
		t.Errorf("servers and answers: %q", printed)
	}
}

func answerLookups(stub net.PacketConn) {
	for packet := make([]byte, 1500); ; {
		var m dnsmessage.Message
		n, from, err := stub.ReadFrom(packet)
		if err != nil || m.Unpack(packet[:n]) != nil {
			return
		}
		m.Response, m.RecursionAvailable = true, true
		m.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: m.Questions[0].Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: [4]byte{192, 0, 2, 53}},
		}}
		answer, _ := m.Pack()
		_, _ = stub.WriteTo(answer, from)
	}
}

func TestAKernelThatLacksOneHalfGetsTheOther(t *testing.T) {
	for call, want := range map[string]string{
		"seccomp":                 "seccomp off (this kernel lacks it), Landlock on; permission denied; false",
		"landlock_create_ruleset": "seccomp on, Landlock off (this kernel lacks it); operation not permitted; true",
	} {
		t.Run(call, func(t *testing.T) {
			got := inChild(t, func(dir string) {
				must(t, put(dir+"/file"), seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: seccomp.Policy{
					DefaultAction: seccomp.ActionAllow,
					Syscalls:      []seccomp.SyscallGroup{{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{call}}},
				}}))
				fmt.Printf("%v; %v; %v", Apply(Policy{}), runEcho(), read(dir+"/file") == nil)
			})
			if got != want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestTheFilterCoversOtherABIs(t *testing.T) {
	native, err := arch.GetInfo("")
	must(t, err)
	refused := seccomp.SyscallGroup{Action: seccomp.ActionErrno, Names: refusedCalls}
	program, err := callFilter(native, seccomp.ActionAllow, refused)
	must(t, err)
	machine, err := bpf.NewVM(program)
	must(t, err)
	allows := func(abi *arch.Info, call string) bool {
		number, id := abi.SyscallNames[call]|abi.SeccompMask, abi.ID
		// This machine loads words big-endian.
		verdict, err := machine.Run([]byte{byte(number >> 24), 0, byte(number >> 8), byte(number), byte(id >> 24), byte(id >> 16), byte(id >> 8), byte(id)})
		must(t, err)
		return verdict == unix.SECCOMP_RET_ALLOW
	}
	if !allows(native, "read") {
		t.Error("read is refused")
	}
	for _, abi := range []*arch.Info{arch.X86_64, arch.X32, arch.I386, arch.AARCH64, arch.ARM} {
		for _, call := range []string{"execve", "execveat", "ptrace"} {
			if allows(abi, call) {
				t.Errorf("%s of %s is allowed", call, abi.Name)
			}
		}
	}
}

// The filter passes over a name that an architecture lacks, and so would over a misspelt one.
func TestRefusedCallsExist(t *testing.T) {
	notOnARM := strings.Fields("uselib chmod chown lchown iopl ioperm modify_ldt")
	for _, name := range refusedCalls {
		_, amd64 := arch.X86_64.SyscallNames[name]
		_, arm64 := arch.AARCH64.SyscallNames[name]
		if !amd64 || arm64 == slices.Contains(notOnARM, name) {
			t.Errorf("%s: on amd64 %v, on arm64 %v", name, amd64, arm64)
		}
	}
}
