package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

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
		tasks = append(tasks, task{process, h.User, state, h.Started.Read(), h.CPUTime(process), memory})
	}
	self := host.Process{PID: p.sh.pidOf(p.sh.nextProcess()), Parent: h.PID, Name: p.name, Args: append([]string{p.name}, p.args...), Virtual: 8088, Resident: 3964, Threads: 1}
	return append(tasks, task{Process: self, user: h.User, state: "R", started: h.Now.Read()})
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
	format, order string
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
			r.headless = r.headless || strings.HasPrefix(letters, "-no-head")
			if key, ok := strings.CutPrefix(letters, "-sort="); ok {
				r.order = key
			} else if letters == "-sort" && i+1 < len(p.args) {
				i++
				r.order = p.args[i]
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
	for _, t := range sortTasks(p.tasks(), r.order) {
		keys := []string{strconv.Itoa(t.PID), t.Name, t.user.Name}
		if r.wanted == nil || slices.ContainsFunc(r.wanted, func(key string) bool { return slices.Contains(keys, key) }) {
			p.printPsRow(columns, func(c psColumn) any { return c.text(t, p.Host.Now.Read()) })
			p.status = 0
		}
	}
}

// sortTasks orders by a key such as "-%cpu".
func sortTasks(tasks []task, order string) []task {
	slices.SortStableFunc(tasks, func(a, b task) int {
		if strings.HasPrefix(order, "-") {
			a, b = b, a
		}
		switch strings.TrimLeft(order, "+-") {
		case "%cpu", "pcpu", "time":
			return cmp.Compare(a.Share, b.Share)
		case "%mem", "pmem", "rss", "vsz":
			return a.Resident - b.Resident
		}
		return a.PID - b.PID
	})
	return tasks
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
