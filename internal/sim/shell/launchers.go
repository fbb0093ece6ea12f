package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/substring"
)

const (
	statusTimedOut = 124
	longestSleep   = 365 * 24 * time.Hour
)

func runShell(p *process) {
	s := p.sh.start(p.Host, p.streams, cmp.Or(p.called, p.name))
	args := s.setOptions(p.args)
	var code []byte
	switch {
	case s.flag("c") && len(args) == 0:
		p.failWith(2, "-c requires an argument")
		return
	case s.flag("c"):
		if code = []byte(args[0]); len(args) > 1 {
			s.name, s.params = args[1], args[2:]
		}
	case len(args) > 0 && !s.flag("s"):
		var err error
		if code, err = p.readFile(args[0]); err != nil {
			p.missingScript(s, args[0], err)
			return
		}
		s.name, s.params, s.inFile = args[0], args[1:], true
	default:
		if peer := cmp.Or(p.stdin.peer, p.stdout.peer); peer != "" {
			p.cause(effect.AttachShell, peer)
		}
		code, s.params = p.readStdin(), args
		// A shell that reads what nobody has written, as from a named pipe, is interactive too.
		s.prompted = s.prompted || s.flag("i") || s.exploring() && string(code) == mark("file")+"\n"
	}
	s.source(string(code))
	s.callTheRest()
	p.status = s.finish()
}

func (p *process) missingScript(s *shell, name string, err error) {
	switch s.dialect {
	case dash:
		p.failWith(2, "0: cannot open %s: %s", name, strings.TrimSuffix(err.Error(), " or directory"))
	case ash:
		p.failWith(2, "can't open '%s': %v", name, err)
	default:
		p.failWith(statusNotFound, "%s: %v", name, err)
	}
}

func runPython(p *process) {
	if len(p.args) > 1 && p.args[0] == "-m" && p.args[1] == "pip" {
		p.name, p.args = "pip", p.args[2:]
		runPip(p)
		return
	}
	if p.sh.exploring() {
		explorePython(p)
		return
	}
	stdin := p.stdin.data
	if len(p.args) == 0 || p.args[0] == "-" {
		if p.sh.runsDownload(p.readStdin()) {
			return
		}
	} else if code, _ := p.Host.ReadFile(p.lookup(p.args[0])); host.IsDownload(code) || p.sh.runsDownload([]byte(p.args[len(p.args)-1])) {
		return
	}
	result := p.Python(p.Host, p.args, stdin, !p.sh.job.background)
	p.stdout.add(result.Stdout)
	p.stderr.add(result.Stderr)
	p.status = result.Status
}

// launcher is a program that runs its operands with some setting changed, which here changes nothing.
func launcher(spec string) command {
	return withOptions(spec, func(p *process, o options) {
		if len(o.operands) == 0 {
			p.failWith(125, "missing operand")
		} else {
			p.status = p.run(o.operands...)
		}
	})
}

func runSudo(p *process) {
	switch o, _ := p.getopt("+u|user= g= p= n S E H i s b k l"); {
	case p.Host.User.UID != 0:
		p.fail("a password is required")
	case len(o.operands) > 0 && strings.Contains(o.operands[0], "="):
		p.status = p.run(append([]string{"env"}, o.operands...)...)
	case o.has("l"):
		p.cause(effect.Identify, p.name)
		p.printf("User root may run the following commands on %s:\n    (ALL : ALL) ALL\n", p.Host.Name)
	default:
		p.status = p.run(o.operands...)
	}
}

func runSu(p *process) {
	switch o, _ := p.getopt("c|command= s|shell= l|login m p"); {
	case p.Host.User.UID != 0:
		p.stderr.WriteString("Password: ")
		p.fail("Authentication failure")
	case o.has("c"):
		p.status = p.run("sh", "-c", o.value("c"))
	default:
		p.status = p.run("sh")
	}
}

// parseInterval reads seconds, or a number with one of the suffixes s, m, h and d.
func (p *process) parseInterval(text string) (time.Duration, bool) {
	number := strings.TrimRight(text, "smhd")
	unit, known := map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}[text[len(number):]]
	p.Budget.Floats(number)
	seconds, err := strconv.ParseFloat(number, 64)
	if err != nil || !known || !(seconds >= 0) {
		p.fail("invalid %s '%s'", p.worded("time interval", "number"), text)
		return 0, false
	}
	return time.Duration(min(seconds*unit, longestSleep.Seconds()) * float64(time.Second)), true
}

// pause lets time pass, as far as the job's deadline.
func (p *process) pause(d time.Duration) {
	j := p.sh.job
	if left := j.deadline.Sub(j.now); !j.deadline.IsZero() && d > left && !p.sh.exploring() {
		d, j.expired = left, true
	}
	if j.now = j.now.Add(d); d > 0 && !j.background {
		p.cause(effect.Sleep, strconv.FormatFloat(d.Seconds(), 'f', -1, 64))
	}
}

func runSleep(p *process) {
	if len(p.args) == 0 {
		p.fail("missing operand")
	}
	for _, arg := range p.args {
		if d, ok := p.parseInterval(arg); ok {
			p.pause(d)
		}
	}
}

func runTimeout(p *process) {
	o, _ := p.getopt("+s|signal= k|kill-after= foreground preserve-status v")
	if len(o.operands) < 2 {
		p.failWith(125, "missing operand")
		return
	}
	limit, ok := p.parseInterval(o.operands[0])
	if !ok {
		return
	}
	j := p.sh.job
	outer, own := j.deadline, j.now.Add(limit)
	if limit == 0 || !outer.IsZero() && outer.Sub(own) < 0 {
		p.status = p.run(o.operands[1:]...)
		return
	}
	j.deadline = own
	if p.status = p.run(o.operands[1:]...); j.expired {
		p.status = statusTimedOut
	}
	j.deadline, j.expired = outer, false
}

const xargsOptions = "+0|null r|no-run-if-empty n|max-args= L= I= i d|delimiter= P|max-procs= t"

var runXargs = withOptions(xargsOptions, func(p *process, o options) {
	argv, marker := operandsOr(o.operands, "echo"), o.value("I")
	if o.has("i") {
		marker = "{}"
	}
	items := p.xargsItems(o, marker != "")
	size, _ := strconv.Atoi(cmp.Or(o.value("n"), o.value("L")))
	if marker != "" {
		size = 1
	} else if size <= 0 {
		size = max(1, len(items))
	}
	p.stdin = &input{}
	if len(items) == 0 && marker == "" && !o.has("r") {
		p.xargsRun(argv)
	}
	for batch := range slices.Chunk(items, size) {
		line := slices.Concat(argv, batch)
		if marker != "" {
			line = line[:len(argv)]
			for i, arg := range argv {
				p.Budget.Alloc(len(arg) + substring.Count(arg, marker)*len(batch[0]))
				line[i] = substring.Replace(arg, marker, batch[0], -1)
			}
		}
		p.xargsRun(line)
	}
})

func (p *process) xargsRun(argv []string) {
	for _, arg := range argv {
		p.Budget.Scan(len(arg))
	}
	if p.run(argv...) != 0 {
		p.status = 123
	}
}

func (p *process) xargsItems(o options, byLine bool) []string {
	data := p.readStdin()
	p.Budget.Step(len(data) / 2)
	p.Budget.AllocEach(len(data), lineSize/2)
	separators, quoting := " \t\n", true
	switch {
	case o.has("0"):
		separators, quoting = "\x00", false
	case o.has("d"):
		separators, _ = p.decodeEscapes(o.value("d"), false)
		separators, quoting = separators[:min(1, len(separators))], false
	case byLine:
		separators = "\n"
	}
	var items []string
	var item []byte
	var quote byte
	for _, c := range data {
		switch {
		case quoting && (c == '"' || c == '\'') && (quote == 0 || quote == c):
			quote ^= c
		case quote != 0 || strings.IndexByte(separators, c) < 0:
			item = append(item, c)
		case len(item) > 0:
			items, item = append(items, string(item)), item[:0]
		}
	}
	if len(item) > 0 {
		items = append(items, string(item))
	}
	return items
}

func runWhich(p *process) {
	o, _ := p.getopt("a s")
	for _, name := range o.operands {
		if file, err := p.sh.lookPath(p.Host, name); err != nil {
			p.status = 1
		} else {
			p.println(file)
		}
	}
}

func runBusyBox(p *process) {
	if len(p.args) == 0 || strings.HasPrefix(p.args[0], "-") {
		p.print("BusyBox v1.37.0 (2025-08-05 16:40:33 UTC) multi-call binary.\n\nUsage: busybox [function [arguments]...]\n   or: function [arguments]...\n")
		return
	}
	if p.sh.exploring() {
		p.status = p.run(p.args...)
		return
	}
	defer p.sh.descend()()
	p.name, p.called, p.args = p.args[0], p.args[0], p.args[1:]
	if run := commands[p.name]; run != nil && !slices.Contains(strings.Fields("bash curl dig git pip python python3 ssh sudo"), p.name) {
		run(p)
	} else if p.name == "tftp" || p.name == "ftpget" {
		p.sketch()
	} else {
		p.failWith(statusNotFound, "applet not found")
	}
}
