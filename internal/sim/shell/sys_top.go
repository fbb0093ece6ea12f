package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/sim/host"
)

var runTop = withOptions("b c n= d= w o= p= u= 1", func(p *process, o options) {
	switch {
	case p.Host.BusyBox:
		p.printBusyBoxTop()
	case !o.has("b"):
		p.failBare(1, "TERM environment variable not set.\n")
	default:
		p.printTop()
	}
})

func (p *process) printTop() {
	tasks, m := p.tasks(), p.Host.System.Memory
	mebibytes := func(kilobytes int) float64 { return float64(kilobytes) / 1024 }
	p.printf("top -%s\nTasks: %3d total,   1 running, %3d sleeping,   0 stopped,   0 zombie\n", p.uptimeLine(), len(tasks), len(tasks)-1)
	busy := p.busyPercent()
	p.printf("%%Cpu(s): %4.1f us,  0.0 sy,  0.0 ni,%5.1f id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st\n", busy, 100-busy)
	p.printf("MiB Mem : %8.1f total, %8.1f free, %8.1f used, %8.1f buff/cache\n",
		mebibytes(m.Total), mebibytes(m.Free), mebibytes(m.Used()), mebibytes(m.Buffers+m.Cached))
	p.printf("MiB Swap:      0.0 total,      0.0 free,      0.0 used. %8.1f avail Mem\n\n", mebibytes(m.Available()))
	p.println("    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND")
	for _, t := range tasks {
		used := fmt.Sprintf("%s.%02d", minutesAndSeconds(t.cpu), t.cpu.Milliseconds()/10%100)
		p.printf("%7d %-9s 20   0 %7d %6d %6d %.1s   0.0 %5.1f %9s %s\n", t.PID, t.user.Name, t.Virtual, t.Resident, t.Resident/7&^3, t.state, t.memory, used, t.Name)
	}
}

func (p *process) busyPercent() float64 { return 100 * p.Host.Load()[0] / float64(p.Host.CPUs) }

func (p *process) printBusyBoxTop() {
	m, busy := p.Host.System.Memory, int(p.busyPercent())
	load, _ := p.Host.ReadFile("/proc/loadavg")
	p.printf("Mem: %dK used, %dK free, %dK shrd, %dK buff, %dK cached\n", m.Total-m.Free, m.Free, m.Shared, m.Buffers, m.Cached)
	p.printf("CPU: %3d%% usr   0%% sys   0%% nic %3d%% idle   0%% io   0%% irq   0%% sirq\nLoad average: %s", busy, 100-busy, load)
	p.println("  PID  PPID USER     STAT   VSZ %VSZ CPU %CPU COMMAND")
	for _, t := range p.tasks() {
		size := strconv.Itoa(t.Virtual)
		if len(size) > 5 {
			size = strconv.Itoa(t.Virtual/1024) + "m"
		}
		p.printf("%5d %5d %-8s %-4.1s %5s %3d%%   0   0%% %s\n", t.PID, t.Parent, t.user.Name, t.state, size, 100*t.Virtual/max(m.Total, 1), t.busyBoxCommand())
	}
}

func runPgrep(p *process) {
	o, ok := p.getopt("f|full l|list-name a|list-full x|exact c|count i|ignore-case v|inverse n|newest o|oldest u|euid= U|uid=")
	if !ok || len(o.operands) == 0 && !o.has("u", "U") {
		p.failWith(2, "no matching criteria specified\nTry `pgrep --help' for more information.")
		return
	}
	pattern := fromPOSIX(strings.Join(o.operands, " "), true)
	if o.has("x") {
		pattern = "^(?:" + pattern + ")$"
	}
	expression := p.compileRegex(pattern, o.has("i"))
	if expression == nil {
		p.failWith(2, "regex error: Invalid regular expression")
		return
	}
	found := slices.DeleteFunc(slices.Clone(p.Host.System.Processes), func(c host.Process) bool {
		text := c.Name
		if o.has("f") {
			text = strings.Join(c.Args, " ")
		}
		user := cmp.Or(o.value("u"), o.value("U"), p.Host.User.Name)
		owned := user == p.Host.User.Name || user == strconv.Itoa(p.Host.User.UID)
		return (owned && expression.matches(text)) == o.has("v")
	})
	p.printPgrep(o, found)
}

func (p *process) printPgrep(o options, found []host.Process) {
	switch {
	case len(found) == 0:
		p.status = 1
	case o.has("n"):
		found = found[len(found)-1:]
	case o.has("o"):
		found = found[:1]
	}
	if o.has("c") {
		p.printf("%d\n", len(found))
		return
	}
	for _, c := range found {
		switch {
		case o.has("a"):
			p.printf("%d %s\n", c.PID, strings.Join(c.Args, " "))
		case o.has("l"):
			p.printf("%d %s\n", c.PID, c.Name)
		default:
			p.printf("%d\n", c.PID)
		}
	}
}
