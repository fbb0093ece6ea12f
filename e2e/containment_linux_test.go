package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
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
	spawner, workers := s.idleWorkers()
	for _, pid := range append(workers, spawner) {
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
		if filepath.Base(program) != filepath.Base(binary) {
			t.Errorf("a child runs %q", program)
		}
	}
	for _, pid := range append(workers, s.cmd.Process.Pid) {
		// The ninth field after the name counts the page faults of children that have ended.
		_, stat, _ := strings.Cut(contentOf(fmt.Sprintf("/proc/%d/stat", pid)), ")")
		strays := slices.DeleteFunc(livingChildren(pid), func(child int) bool { return child == spawner })
		if strings.Fields(stat)[8] != "0" || len(strays) > 0 {
			t.Errorf("process %d has had a child", pid)
		}
	}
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
	eventually(t, "the bombs to arrive", func() bool {
		return s.scrape()["antlion_connections"] == strconv.Itoa(bombs)
	})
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
