package config

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// fileKey names the flag and the variable that give the file's path.
const fileKey = "config"

// AddFlags defines --config and the flags of the settings with these keys.
// Secrets have no flag.
func (c Schema) AddFlags(flags *pflag.FlagSet, keys ...string) {
	flags.Var(&flagValue{placeholder: "FILE"}, fileKey, "TOML file of settings")
	for _, row := range c.blank().table() {
		if !row.secret && slices.Contains(keys, row.key) {
			flags.Var(&flagValue{placeholder: row.value.placeholder, isList: row.value.isList}, row.key, row.help)
			flags.Lookup(row.key).DefValue = row.fallback
			if row.value.isSwitch {
				flags.Lookup(row.key).NoOptDefVal = "true"
			}
		}
	}
}

// A flagValue only keeps what was typed, so that one parser serves every source.
type flagValue struct {
	placeholder string
	isList      bool
	texts       []string
}

func (f *flagValue) Type() string   { return f.placeholder }
func (f *flagValue) String() string { return strings.Join(f.texts, ",") }

func (f *flagValue) Set(text string) error {
	if f.isList {
		f.texts = append(f.texts, splitList(text)...)
	} else {
		f.texts = []string{text}
	}
	return nil
}

func readFlags(flags *pflag.FlagSet) source {
	given := source{}
	flags.Visit(func(flag *pflag.Flag) {
		if value, ok := flag.Value.(*flagValue); ok {
			given[flag.Name] = entry{origin: "--" + flag.Name, texts: value.texts}
		}
	})
	return given
}

// SpreadLists rewrites "--geoip a b", which is what a shell makes of a
// wildcard, as "--geoip a --geoip b", and "--pace false" as "--pace=false".
// It suits commands without operands.
func (c Schema) SpreadLists(args []string) []string {
	var spread []string
	open := "" // the list flag that a bare word would belong to
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") {
			open = c.listFlag(arg)
		} else if i > 0 && c.isSwitch(args[i-1]) {
			spread[len(spread)-1] += "=" + arg
			continue
		} else if open != "" && args[i-1] != open {
			spread = append(spread, open)
		}
		spread = append(spread, arg)
	}
	return spread
}

func (c Schema) isSwitch(arg string) bool {
	key, isFlag := strings.CutPrefix(arg, "--")
	row, _ := c.rowFor(key)
	return isFlag && row.value.isSwitch
}

// listFlag returns the flag in arg if it takes a list, and otherwise "".
func (c Schema) listFlag(arg string) string {
	flag, _, _ := strings.Cut(arg, "=")
	if row, ok := c.rowFor(strings.TrimPrefix(flag, "--")); ok && row.value.isList {
		return flag
	}
	return ""
}
