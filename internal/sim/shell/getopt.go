package shell

import (
	"slices"
	"strings"
)

// An option is one that was given, under the first of its names.
type option struct{ name, value string }

// options are a parsed command line.
type options struct {
	given    []option
	operands []string
}

// has reports whether any of the options was given.
func (o options) has(names ...string) bool {
	return slices.ContainsFunc(o.given, func(g option) bool { return slices.Contains(names, g.name) })
}

// values returns every value given to an option.
func (o options) values(name string) (values []string) {
	for _, g := range o.given {
		if g.name == name {
			values = append(values, g.value)
		}
	}
	return values
}

// value returns the last value given to an option, or "".
func (o options) value(name string) string {
	for _, g := range slices.Backward(o.given) {
		if g.name == name {
			return g.value
		}
	}
	return ""
}

// getopt parses the arguments by a spec such as "n|lines= q|quiet|silent color":
// each option's names, the first being the one to ask for, and "=" if it takes a
// value. A spec that starts with "+" stops at the first operand. An unknown option
// is a gap, and is kept as a flag, since the real tool probably has it. ok is
// false, and the process has failed, if a value is missing.
func (p *process) getopt(spec string) (o options, ok bool) {
	spec, inOrder := strings.CutPrefix(spec, "+")
	for rest := p.args; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		switch {
		case arg == "--":
			o.operands, rest = append(o.operands, rest...), nil
		case len(arg) > 1 && arg[0] == '-':
			if rest, ok = p.takeOption(&o, spec, arg, rest); !ok {
				return o, false
			}
		case inOrder:
			o.operands, rest = append([]string{arg}, rest...), nil
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o, true
}

// getoptOperands is getopt for a tool that needs some operands.
func (p *process) getoptOperands(spec string, least int) (options, bool) {
	o, ok := p.getopt(spec)
	switch {
	case !ok || len(o.operands) >= least:
		return o, ok
	case len(o.operands) == 0:
		p.misused(1, "missing operand")
	default:
		p.misused(1, "missing operand after '"+o.operands[len(o.operands)-1]+"'")
	}
	return o, false
}

// withOperands is a command that runs only if [process.getoptOperands] accepts its arguments.
func withOperands(spec string, least int, run func(*process, options)) command {
	return func(p *process) {
		if o, ok := p.getoptOperands(spec, least); ok {
			run(p, o)
		}
	}
}

// withOptions is [withOperands] for a command that needs no operand.
func withOptions(spec string, run func(*process, options)) command { return withOperands(spec, 0, run) }

// takeOption parses one long option or one cluster of short ones.
func (p *process) takeOption(o *options, spec, arg string, rest []string) ([]string, bool) {
	long := strings.HasPrefix(arg, "--")
	for cluster := arg[1:]; cluster != ""; {
		name, value, attached := cluster[:1], cluster[1:], len(cluster) > 1
		if cluster = cluster[1:]; long {
			name, value, attached = strings.Cut(cluster, "=")
			cluster = ""
		}
		p.Budget.Step(2 + len(spec)/8)
		first, takesValue := findOption(spec, name)
		switch {
		case first == "" && long:
			first = name
			p.gap("--" + name)
		case first == "":
			first, value = name, ""
			p.gap("-" + name)
		case !takesValue && !long:
			value = ""
		case takesValue && attached:
			cluster = ""
		case takesValue && len(rest) == 0:
			p.fail("option requires an argument -- '%s'", name)
			return nil, false
		case takesValue:
			value, rest = rest[0], rest[1:]
		}
		p.Budget.Alloc(2 * lineSize)
		o.given = append(o.given, option{first, value})
	}
	return rest, true
}

func findOption(spec, name string) (first string, takesValue bool) {
	for entry := range strings.FieldsSeq(spec) {
		entry, takesValue = strings.CutSuffix(entry, "=")
		for alias := range strings.SplitSeq(entry, "|") {
			if alias == name {
				first, _, _ = strings.Cut(entry, "|")
				return first, takesValue
			}
		}
	}
	return "", false
}
