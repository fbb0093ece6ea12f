package command

import (
	"slices"
	"strings"
)

// A usage names a program's options that take a value.
type usage struct {
	short string
	long  set
	// ordered is for programs whose first operand ends their own options.
	ordered bool
}

type option struct{ name, value string }

// options are a program's arguments, sorted as getopt would. Names have no dashes.
type options struct {
	given    []option
	operands []string
}

func (u usage) parse(args []string) (o options) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch isOption := len(arg) > 1 && arg[0] == '-'; {
		case arg == "--":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case !isOption && u.ordered:
			o.operands = args[i:]
			return o
		case !isOption:
			o.operands = append(o.operands, arg)
		case arg[1] == '-':
			name, value, attached := strings.Cut(arg[2:], "=")
			if !attached && u.long[name] {
				value = next()
			}
			o.given = append(o.given, option{name, value})
		default:
			o.given = u.cluster(o.given, arg[1:], next)
		}
	}
	return o
}

// cluster reads short options written together, as in -fsSLo.
func (u usage) cluster(given []option, letters string, next func() string) []option {
	const longestCluster = 16
	for i := range min(len(letters), longestCluster) {
		name, value := letters[i:i+1], letters[i+1:]
		if !strings.Contains(u.short, name) {
			given = append(given, option{name: name})
			continue
		}
		if value == "" {
			value = next()
		}
		return append(given, option{name, value})
	}
	return given
}

func (o options) values(names ...string) (values []string) {
	for _, given := range o.given {
		if slices.Contains(names, given.name) {
			values = append(values, given.value)
		}
	}
	return values
}

func (o options) has(names ...string) bool { return len(o.values(names...)) > 0 }

func (o options) value(names ...string) string { return first(o.values(names...)) }

func first(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}

func rest(list []string) []string { return list[min(1, len(list)):] }
