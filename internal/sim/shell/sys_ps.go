package shell

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

func init() {
	register("ps", identifying(runPs))
	register("top", identifying(runTop))
	register("pgrep", runPgrep)
}

// A task is a process as ps shows it.
type task struct {
	host.Process
	user    host.User
	state   string
	started time.Time
	cpu     time.Duration
	// memory is the percentage of the machine's that it holds.
	memory float64
}

// tasks returns the application's processes and then this one.
func (p *process) tasks() (tasks []task) {
	h := p.Host
	for _, process := range h.System.Processes {
		state := "S"
		if process.Parent == 0 {
			state += "s"
		}
		if process.Threads > 1 {
			state += "l"
		}
		memory := 100 * float64(process.Resident) / float64(h.System.Memory.Total)
		tasks = append(tasks, task{process, h.User, state, h.Started, h.CPUTime(process), memory})
	}
	self := host.Process{PID: h.NextPID() + 1, Parent: h.PID, Name: p.name, Args: append([]string{p.name}, p.args...), Virtual: 8088, Resident: 3964, Threads: 1}
	return append(tasks, task{Process: self, user: h.User, state: "R", started: h.Now})
}

// A psColumn is padded to width, and on the right if that is negative.
type psColumn struct {
	title string
	width int
	text  func(t task, now time.Time) any
}

var psColumns = map[string]psColumn{
	"pid":     {"PID", 7, func(t task, _ time.Time) any { return t.PID }},
	"ppid":    {"PPID", 7, func(t task, _ time.Time) any { return t.Parent }},
	"user":    {"USER", -8, func(t task, _ time.Time) any { return t.user.Name }},
	"uid":     {"UID", 5, func(t task, _ time.Time) any { return t.user.UID }},
	"%cpu":    {"%CPU", 4, func(t task, _ time.Time) any { return fmt.Sprintf("%.1f", 100*t.Share) }},
	"%mem":    {"%MEM", 4, func(t task, _ time.Time) any { return fmt.Sprintf("%.1f", t.memory) }},
	"c":       {"C", 2, func(t task, _ time.Time) any { return int(100 * t.Share) }},
	"vsz":     {"VSZ", 6, func(t task, _ time.Time) any { return t.Virtual }},
	"rss":     {"RSS", 5, func(t task, _ time.Time) any { return t.Resident }},
	"nlwp":    {"NLWP", 4, func(t task, _ time.Time) any { return t.Threads }},
	"tty":     {"TTY", -8, func(task, time.Time) any { return "?" }},
	"stat":    {"STAT", -4, func(t task, _ time.Time) any { return t.state }},
	"stime":   {"STIME", 5, func(t task, now time.Time) any { return psStart(t.started, now) }},
	"etime":   {"ELAPSED", 11, func(t task, now time.Time) any { return psDuration(now.Sub(t.started)) }},
	"time":    {"TIME", 8, func(t task, _ time.Time) any { return psDuration(t.cpu) }},
	"bsdtime": {"TIME", 6, func(t task, _ time.Time) any { return minutesAndSeconds(t.cpu) }},
	"comm":    {"COMMAND", -15, func(t task, _ time.Time) any { return t.Name }},
	"args":    {"COMMAND", -27, func(t task, _ time.Time) any { return strings.Join(t.Args, " ") }},
	"cmd":     {"CMD", -27, func(t task, _ time.Time) any { return strings.Join(t.Args, " ") }},
}

var psAliases = map[string]string{
	"pcpu": "%cpu", "pmem": "%mem", "command": "args", "ucmd": "comm", "uname": "user", "euser": "user", "start": "stime", "state": "stat", "cputime": "time",
}

func psStart(started, now time.Time) string {
	switch {
	case now.Sub(started) < 24*time.Hour:
		return started.UTC().Format("15:04")
	case started.Year() == now.Year():
		return started.UTC().Format("Jan02")
	}
	return strconv.Itoa(started.Year())
}

func psDuration(d time.Duration) string {
	clock := time.Time{}.Add(d).Format(time.TimeOnly)
	if days := int(d.Hours()) / 24; days > 0 {
		return strconv.Itoa(days) + "-" + clock
	}
	return clock
}

func minutesAndSeconds(d time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(d.Minutes()), int(d.Seconds())%60)
}

// A psRequest is what ps was asked to show.
type psRequest struct {
	format string
	// wanted holds the process ids, names and users to show, if not all.
	wanted   []string
	headless bool
}

// parsePs reads both the dashed and the BSD style of options, which getopt cannot.
func (p *process) parsePs() (r psRequest) {
	var own []string
	r.format = "pid,tty,time,comm=CMD"
	for i := 0; i < len(p.args); i++ {
		letters, dashed := strings.CutPrefix(p.args[i], "-")
		if strings.HasPrefix(letters, "-") {
			if r.headless = r.headless || strings.HasPrefix(letters, "-no-head"); letters == "-sort" {
				i++
			}
			continue
		}
		takingValues := "op"
		if dashed && !strings.Contains(letters, "ux") {
			takingValues = "opCuU"
		}
		if at := strings.IndexAny(letters, takingValues); at >= 0 {
			value := letters[at+1:]
			if value == "" && i+1 < len(p.args) {
				i++
				value = p.args[i]
			}
			if p.Budget.AllocEach(len(value), lineSize); letters[at] == 'o' {
				own = append(own, value)
			} else {
				r.wanted = append(r.wanted, strings.Split(value, ",")...)
			}
			letters = letters[:at]
		}
		r.format = cmp.Or(psFormat(letters, dashed), r.format)
	}
	if p.Host.BusyBox {
		r.format = "" // it has one layout of its own
	}
	r.format = cmp.Or(strings.Join(own, ","), r.format)
	return r
}

func psFormat(letters string, dashed bool) string {
	switch {
	case strings.Contains(letters, "u"):
		return "user,pid,%cpu,%mem,vsz,rss,tty,stat,stime=START,bsdtime,args"
	case dashed && strings.ContainsAny(letters, "fF"):
		return "user=UID,pid,ppid,c,stime,tty,time,cmd"
	case strings.ContainsAny(letters, "ax"):
		return "pid,tty,stat,bsdtime,args"
	}
	return ""
}

func (p *process) psLayout(format string) (columns []psColumn, titled bool) {
	for entry := range strings.FieldsFuncSeq(format, func(r rune) bool { return r == ',' || r == ' ' }) {
		p.Budget.Alloc(2 * lineSize)
		name, title, renamed := strings.Cut(entry, "=")
		name, _, _ = strings.Cut(name, ":")
		column, known := psColumns[cmp.Or(psAliases[name], name)]
		if !known {
			p.gap("-o " + name)
			column = psColumn{strings.ToUpper(name), 4, func(task, time.Time) any { return "-" }}
		}
		if renamed {
			column.title = title
		}
		columns, titled = append(columns, column), titled || column.title != ""
	}
	return columns, titled
}

func runPs(p *process) {
	r := p.parsePs()
	if r.format == "" {
		p.printBusyBoxTasks()
		return
	}
	columns, titled := p.psLayout(r.format)
	if titled && !r.headless {
		p.printPsRow(columns, func(c psColumn) any { return c.title })
	}
	p.status = 1
	for _, t := range p.tasks() {
		keys := []string{strconv.Itoa(t.PID), t.Name, t.user.Name}
		if r.wanted == nil || slices.ContainsFunc(r.wanted, func(key string) bool { return slices.Contains(keys, key) }) {
			p.printPsRow(columns, func(c psColumn) any { return c.text(t, p.Host.Now) })
			p.status = 0
		}
	}
}

func (p *process) printPsRow(columns []psColumn, cell func(psColumn) any) {
	for i, c := range columns {
		p.Budget.Step(4)
		if i < len(columns)-1 {
			p.printf("%*v ", c.width, cell(c))
		} else {
			p.printf("%*v\n", max(c.width, 0), cell(c))
		}
	}
}

// busyBoxCommand puts the name first, in braces, if the command line does not start with it.
func (t task) busyBoxCommand() string {
	line := strings.Join(t.Args, " ")
	if strings.HasSuffix(t.Args[0], t.Name) {
		return line
	}
	return "{" + t.Name + "} " + line
}

func (p *process) printBusyBoxTasks() {
	p.println("PID   USER     TIME  COMMAND")
	for _, t := range p.tasks() {
		used := minutesAndSeconds(t.cpu)
		if t.cpu >= time.Hour {
			used = fmt.Sprintf("%dh%02d", int(t.cpu.Hours()), int(t.cpu.Minutes())%60)
		}
		p.printf("%5d %-8s %5s %s\n", t.PID, t.user.Name, used, t.busyBoxCommand())
	}
}

func runTop(p *process) {
	o, ok := p.getopt("b c n= d= w o= p= u= 1")
	switch {
	case !ok:
	case p.Host.BusyBox:
		p.printBusyBoxTop()
	case !o.has("b"):
		p.stderr.WriteString("TERM environment variable not set.\n")
		p.status = 1
	default:
		p.printTop()
	}
}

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
	// A counted repetition can make a thousand instructions of a few characters.
	const stepsPerCharacter, stepsPerRepetition = 40, 20_000
	o, ok := p.getopt("f|full l|list-name a|list-full x|exact c|count i|ignore-case v|inverse n|newest o|oldest u|euid= U|uid=")
	if !ok || len(o.operands) == 0 && !o.has("u", "U") {
		p.failWith(2, "no matching criteria specified\nTry `pgrep --help' for more information.")
		return
	}
	pattern := strings.Join(o.operands, " ")
	p.Budget.Step(stepsPerCharacter*len(pattern) + stepsPerRepetition*strings.Count(pattern, "{"))
	if o.has("x") {
		pattern = "^(?:" + pattern + ")$"
	}
	if o.has("i") {
		pattern = "(?i)" + pattern
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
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
		return (owned && expression.MatchString(text)) == o.has("v")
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
