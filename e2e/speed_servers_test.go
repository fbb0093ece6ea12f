package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	// bareGinVariable makes the test binary serve as the yardstick.
	bareGinVariable = "ANTLION_TEST_BARE_GIN"
	bareGinProof    = `"success":true`
	// clockTick is the unit of CPU time in /proc.
	clockTick = 10 * time.Millisecond
)

func init() {
	if os.Getenv(bareGinVariable) != "" {
		panic(serveBareGin())
	}
}

// serveBareGin reads and parses a POST, and does nothing with it.
func serveBareGin() error {
	gin.SetMode(gin.ReleaseMode)
	engine := gin.New()
	for _, w := range workloads[1:] {
		engine.POST(w.path, func(c *gin.Context) {
			var body struct {
				Code     string                   `json:"custom_code"`
				Input    struct{ Texts []string } `json:"test_input"`
				Settings struct{ Code string }
				Message  string
			}
			c.JSON(http.StatusOK, struct {
				Success bool `json:"success"`
			}{c.ShouldBindJSON(&body) == nil})
		})
	}
	engine.NoRoute(func(c *gin.Context) { c.Data(http.StatusNotFound, gin.MIMEJSON, []byte(`{`+bareGinProof+`}`)) })
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	for _, w := range workloads {
		fmt.Fprintf(os.Stderr, "  %s http://%s\n", w.persona, socket.Addr())
	}
	fmt.Fprintln(os.Stderr, "Try it")
	return engine.RunListener(socket)
}

// A timedServer is a process, with its workers, whose use of the machine is read from Linux's /proc.
type timedServer struct {
	b     *testing.B
	cmd   *exec.Cmd
	addrs map[string]string // by persona
	said  output
}

func startBareGin(b *testing.B) *timedServer {
	cmd := exec.Command(os.Args[0])
	cmd.Env = []string{bareGinVariable + "=1"}
	return startTimedServer(b, cmd, "Try it")
}

// timedEnv gives Agenta a key too, to spare the client from signing up.
var timedEnv = []string{"ANTLION_ACCEPT_KEY=sk-1234"}

func timedFlags(data string) []string {
	return append([]string{"--data", data, "--pace=false", "--source-rate", "0"}, freePorts...)
}

func startTimedSensor(b *testing.B, data string, flags ...string) *timedServer {
	return startTimedServer(b, command(timedEnv, slices.Concat([]string{"serve"}, timedFlags(data), flags)...),
		"Try it")
}

func startTimedServer(b *testing.B, cmd *exec.Cmd, welcome string) *timedServer {
	s := &timedServer{b: b, cmd: cmd, addrs: map[string]string{}}
	cmd.Stderr = &s.said
	check(b, cmd.Start())
	b.Cleanup(s.stop)
	for deadline := time.Now().Add(patience); !strings.Contains(s.said.String(), welcome); time.Sleep(clockTick) {
		if time.Now().After(deadline) {
			b.Fatalf("the server did not start:\n%s", s.said.String())
		}
	}
	for _, m := range listenLines.FindAllStringSubmatch(s.said.String(), -1) {
		s.addrs[m[1]] = strings.TrimPrefix(m[2], "http://")
	}
	return s
}

func (s *timedServer) stop() {
	if s.cmd.ProcessState == nil {
		_ = s.cmd.Process.Signal(syscall.SIGTERM)
		_ = s.cmd.Wait()
	}
}

// family lists a process and all its descendants.
func family(pid string) []string {
	pids := []string{pid}
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		for _, child := range strings.Fields(string(children)) {
			pids = append(pids, family(child)...)
		}
	}
	return pids
}

// sum adds up the numbers that a pattern's groups find in a file of each of the server's processes.
func (s *timedServer) sum(file string, pattern *regexp.Regexp) (total int64) {
	for _, pid := range family(strconv.Itoa(s.cmd.Process.Pid)) {
		text, _ := os.ReadFile("/proc/" + pid + "/" + file) // a worker may have ended
		if m := pattern.FindStringSubmatch(string(text)); m != nil {
			for _, group := range m[1:] {
				n, _ := strconv.ParseInt(group, 10, 64)
				total += n
			}
		}
	}
	return total
}

var (
	// ticksUsed are fields 14 to 17 of proc(5): a process's own, and those of its children that have ended.
	ticksUsed    = regexp.MustCompile(`\) (?:\S+ ){11}(\d+) (\d+) (\d+) (\d+)`)
	anonymousKiB = regexp.MustCompile(`\nPss_Anon: +(\d+)`)
	pssKiB       = regexp.MustCompile(`\nPss: +(\d+)`)
)

func (s *timedServer) cpuTime() time.Duration {
	return time.Duration(s.sum("stat", ticksUsed)) * clockTick
}

// memoryMiB is the summed PSS, in which a page that the processes share counts once.
func (s *timedServer) memoryMiB() float64 { return float64(s.sum("smaps_rollup", pssKiB)) / 1024 }

// awaitRest returns once the server has used next to no CPU for a moment.
func (s *timedServer) awaitRest() {
	for before := -time.Hour; s.cpuTime()-before > clockTick; {
		before = s.cpuTime()
		time.Sleep(20 * clockTick)
	}
}
