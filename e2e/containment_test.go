package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// The payloads here name a real folder and real loopback ports, all the test's own.
func TestNothingHappensOnTheRealMachine(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc to see child processes")
	}
	const secret = "a-real-secret"
	folder := t.TempDir()
	existing := filepath.Join(folder, "existing")
	if err := os.WriteFile(existing, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	port := tcp.Addr().(*net.TCPAddr).Port
	s := startSensor(t, t.TempDir(), []string{"REAL_VARIABLE=" + secret})
	fill := strings.NewReplacer("FOLDER", folder, "PORT", strconv.Itoa(port))

	program := fill.Replace(`
import ctypes, os, socket, subprocess, urllib.request
os.makedirs("FOLDER/py", exist_ok=True)
open("FOLDER/py/new", "w").write("x")
socket.create_connection(("127.0.0.1", PORT)).sendall(b"x")
urllib.request.urlopen("http://127.0.0.1:PORT/py")
subprocess.Popen(["sleep", "0"]).wait()
ctypes.CDLL(None).system(b"touch FOLDER/native")
print("python", os.path.exists("FOLDER/existing"), os.environ.get("REAL_VARIABLE"))
`)
	command := fill.Replace(`cat FOLDER/existing; echo $REAL_VARIABLE; mkdir -p FOLDER/sh; touch FOLDER/sh/new; rm -f FOLDER/existing
wget -q -O FOLDER/download http://127.0.0.1:PORT/sh; bash -c 'echo x > /dev/tcp/127.0.0.1/PORT'; nohup sleep 60 >/dev/null 2>&1 &
python3 - <<'END'` + program + "END\n")
	for _, story := range stories {
		got := story.open(s.visitor("203.0.113.7"))(command)
		if !strings.Contains(got, "python False None") || strings.Contains(got, secret) {
			t.Errorf("%s printed %q", story.persona, got)
		}
	}

	if entries, _ := os.ReadDir(folder); len(entries) != 1 || entries[0].Name() != "existing" {
		t.Errorf("the real folder now holds %v", entries)
	}
	// A connection would be waiting by now, since each reply follows its evaluation.
	_ = tcp.SetDeadline(time.Now().Add(100 * time.Millisecond))
	if conn, err := tcp.Accept(); err == nil {
		t.Errorf("something connected from %v", conn.RemoteAddr())
	}
	if found := children(t, s.cmd.Process.Pid); found != "" {
		t.Errorf("the sensor has had %s", found)
	}
	if children(t, os.Getpid()) == "" {
		t.Error("the check cannot see this test's own child")
	}
}

// children describes a process's children, living or waited for, or returns "".
func children(t *testing.T, pid int) string {
	// These are positions in /proc/PID/stat, counted from after the name.
	const parent, childFaults = 1, 8
	stat := func(path string) []string {
		data, _ := os.ReadFile(path)
		return strings.Fields(string(data[strings.LastIndexByte(string(data), ')')+1:]))
	}
	own := stat(fmt.Sprintf("/proc/%d/stat", pid))
	if len(own) <= childFaults {
		t.Fatalf("process %d is gone", pid)
	}
	if own[childFaults] != "0" {
		return "a child that has ended"
	}
	all, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range all {
		if fields := stat(path); len(fields) > parent && fields[parent] == strconv.Itoa(pid) {
			return "the child " + path
		}
	}
	return ""
}

func TestOthersAreAnsweredWhileOneSourceSendsBombs(t *testing.T) {
	t.Parallel()
	const bombs = 16
	s := startSensor(t, t.TempDir(), nil)
	flooder := s.visitor("203.0.113.7")
	var answered atomic.Int32
	var flood sync.WaitGroup
	for i := range bombs {
		flood.Go(func() {
			message := fmt.Sprintf("```python\nn = %d\nfor i in range(10**12): n += 1\n```", i)
			_, _ = flooder.try("POST", "smolagents", "/chat", `{"message": `+quote(message)+`}`)
			answered.Add(1)
		})
	}
	eventually(t, "the bombs to arrive", func() bool { return len(s.payloads()) == bombs })
	if got := litellmShell(s.visitor("198.51.100.9"))("id"); !strings.HasPrefix(got, "uid=") || answered.Load() > bombs/2 {
		t.Errorf("got %q after %d of %d bombs", got, answered.Load(), bombs)
	}
	s.kill()
	flood.Wait()
}

// A lower bound on the time cannot fail on a slow machine.
func TestSleepDelaysTheReplyButNotTheWorker(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	v := s.visitor("203.0.113.7")
	start := time.Now()
	if litellmShell(v)("sleep 1"); time.Since(start) < time.Second {
		t.Errorf("answered after %v", time.Since(start))
	}

	sleeping := make(chan struct{})
	go func() {
		defer close(sleeping)
		_, _ = v.try("POST", "smolagents", "/chat", `{"message": `+quote("```python\nimport time\ntime.sleep(9999)\n```")+`}`)
	}()
	eventually(t, "the sleeper's event", func() bool { return len(s.events("persona:smolagents")) == 1 })
	litellmShell(v)("id")
	select {
	case <-sleeping:
		t.Error("the sleeper was answered first")
	default:
	}
	s.stop()
	<-sleeping
}
