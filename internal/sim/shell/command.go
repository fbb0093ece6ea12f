package shell

import (
	"fmt"
	"slices"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

const (
	// lookupSteps is the price of finding a file by its path.
	lookupSteps = 40
	// lineSize is the price of a line or field kept in a list.
	lineSize = 16
	// maxDetail is how much of what was written an effect shows.
	maxDetail = 256
)

// A command is a program. It prints through p and leaves its exit status in p.status.
type command func(p *process)

// A process is one run of a command. Its Host is its own, so it may change
// folder and environment freely. Host.BusyBox says which wording to use.
type process struct {
	Config
	streams
	name   string   // without its folder
	args   []string // without the name
	status int
	// called is the name as it was typed, and builtin says that the shell itself is running it.
	called  string
	builtin bool
	// sh is the shell that started the process. Only built-ins may change it.
	sh *shell
	// filtering is set for a filter that is being explored.
	filtering *filtering
}

// print writes to standard output, and pays for it.
func (p *process) print(texts ...string) {
	for _, text := range texts {
		p.stdout.WriteString(text)
	}
}

// println is print with a newline after it.
func (p *process) println(text string) { p.print(text, "\n") }

// printf is print with a format, which must not come from the visitor.
func (p *process) printf(format string, args ...any) { fmt.Fprintf(p.stdout, format, args...) }

// fail prints "name: message" on standard error and makes the status 1.
func (p *process) fail(format string, args ...any) { p.failWith(1, format, args...) }

// failWith is fail with another status.
func (p *process) failWith(status int, format string, args ...any) {
	if p.builtin {
		p.stderr.WriteString(p.sh.prefix())
	}
	p.stderr.WriteString(p.name + ": " + fmt.Sprintf(format, args...) + "\n")
	p.status = status
}

// failBare prints a message as it is, without the command's name, and sets the status.
func (p *process) failBare(status int, message string) {
	p.stderr.WriteString(message)
	p.status = status
}

// cause reports an effect.
func (p *process) cause(kind effect.Kind, subject string) {
	p.Cause(effect.Effect{Kind: kind, Subject: subject})
}

// gap reports that this command lacks something, such as an option.
func (p *process) gap(what string) { p.Gap(strings.TrimSpace(p.name + " " + what)) }

// lookup pays for one call that gives the host a path, and returns the path.
func (p *process) lookup(name string) string {
	p.Budget.Step(lookupSteps + 2*min(len(name), 1024))
	return name
}

// readStdin takes all that is left of standard input. Its bytes must not be changed.
func (p *process) readStdin() []byte {
	data := p.stdin.data
	p.Budget.Scan(len(data))
	p.stdin.data = nil
	return p.known(data)
}

// readFile reads a file, or standard input for "-", and reports it. The bytes must not be changed.
func (p *process) readFile(name string) ([]byte, error) {
	if name == "-" || name == "/dev/stdin" {
		return p.readStdin(), nil
	}
	if data, ok := p.sh.substituted[name]; ok {
		p.Budget.Scan(len(data))
		return p.known(data), nil
	}
	if at := p.Host.Shown(p.lookup(name)); at != "/dev/null" {
		p.cause(effect.ReadFile, at)
	}
	if p.sh.exploring() {
		return p.known(p.guessFile(name)), nil
	}
	data, err := p.Host.ReadFile(name)
	p.Budget.Scanned(len(data))
	return data, err
}

// eachInput calls use with each named file, or with standard input, named "-",
// if there are none. One that cannot be read fails as "name: FILE: reason".
func (p *process) eachInput(names []string, use func(name string, data []byte)) {
	for _, name := range operandsOr(names, "-") {
		if data, err := p.readFile(name); err != nil {
			p.fail("%s: %v", name, err)
		} else {
			use(name, data)
		}
	}
}

// splitLines returns the lines of data without their newlines, and pays for them.
func (p *process) splitLines(data []byte) []string {
	if len(data) == 0 {
		return nil
	}
	p.Budget.Alloc(len(data))
	text := strings.TrimSuffix(string(data), "\n")
	count := strings.Count(text, "\n") + 1
	p.Budget.AllocEach(count, lineSize)
	p.Budget.Step(count)
	return strings.Split(text, "\n")
}

// writeFile replaces a file's content and reports it.
func (p *process) writeFile(name string, data []byte) error { return p.store(name, data, false) }

// appendFile adds to a file and reports it.
func (p *process) appendFile(name string, data []byte) error { return p.store(name, data, true) }

func (p *process) store(name string, data []byte, keep bool) error {
	if out := p.device(name); out != nil {
		out.add(data)
		return nil
	}
	p.Budget.Alloc(len(data))
	at := p.Host.Abs(p.lookup(name))
	if p.sh.exploring() {
		p.sh.usesReplies(string(data), "")
	}
	if old, _ := p.Host.Stat(name); host.IsDownload(data) && (!keep || len(old.Data) == 0) {
		p.cause(effect.WriteFile, at)
		return p.Host.SaveDownload(name, data)
	}
	p.Cause(effect.Effect{Kind: effect.WriteFile, Subject: at, Detail: string(data[:min(len(data), maxDetail)])})
	if !keep {
		return p.Host.WriteFile(name, data)
	}
	// The host's observer is shown the whole file again.
	old, _ := p.Host.Stat(name)
	p.Budget.Scan(len(old.Data))
	return p.Host.AppendFile(name, data)
}

// run runs a program with this process's streams, folder and environment, and returns its status.
func (p *process) run(argv ...string) int { return p.sh.spawn(p.Host, p.streams, slices.Clone(argv)) }
