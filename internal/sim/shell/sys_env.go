package shell

import (
	"slices"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

// envFailed is the status of env's own errors, as against its command's.
const envFailed = 125

func runEnv(p *process) {
	o, ok := p.getopt("+i|ignore-environment u|unset= C|chdir= 0|null")
	if !ok {
		p.status = envFailed
		return
	}
	rest, empty := o.operands, o.has("i")
	if len(rest) > 0 && rest[0] == "-" {
		rest, empty = rest[1:], true
	}
	unset := o.values("u")
	for v := range p.Host.Environ() {
		if p.Budget.Step(1 + len(unset)); empty || slices.Contains(unset, v.Name) {
			p.Budget.Step(host.MaxVariables)
			p.Host.Unsetenv(v.Name)
		}
	}
	for ; len(rest) > 0 && strings.Contains(rest[0], "="); rest = rest[1:] {
		p.Budget.Step(host.MaxVariables)
		name, value, _ := strings.Cut(rest[0], "=")
		if err := p.Host.Setenv(name, value); err != nil {
			p.failWith(envFailed, "cannot set '%s': %v", name, err)
			return
		}
	}
	if o.has("C") {
		if err := p.Host.Chdir(p.lookup(o.value("C"))); err != nil {
			p.failWith(envFailed, "cannot change directory to '%s': %v", o.value("C"), err)
			return
		}
	}
	if len(rest) > 0 {
		p.status = p.run(rest...)
		return
	}
	if !empty {
		p.cause(effect.ReadEnv, "")
	}
	p.printVariables(variableEnd(o))
}

func variableEnd(o options) string {
	if o.has("0") {
		return "\x00"
	}
	return "\n"
}

func (p *process) printVariables(end string) {
	p.printUnknown()
	for v := range p.Host.Environ() {
		p.print(v.Name, "=", v.Value, end)
	}
}

func runPrintenv(p *process) {
	o, _ := p.getopt("+0|null")
	if len(o.operands) == 0 {
		p.cause(effect.ReadEnv, "")
		p.printVariables(variableEnd(o))
	}
	for _, name := range o.operands {
		p.Budget.Step(lookupSteps)
		p.cause(effect.ReadEnv, name)
		if value, set := p.Host.Getenv(name); set {
			p.print(value, variableEnd(o))
		} else {
			p.status = 1
		}
	}
}
