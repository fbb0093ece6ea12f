package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	variablePrefix = "ANTLION_"
	// Variables under testPrefix belong to the project's tests.
	testPrefix = variablePrefix + "TEST_"
)

// A source is what the flags, the environment or the file say, by key.
type source map[string]entry

type entry struct {
	origin string   // how an error names it: "--bind", "ANTLION_BIND" or "a.toml:3: bind"
	texts  []string // exactly one, unless the setting is a list
}

// Load returns the settings, given parsed flags and the environment in the form
// of [os.Environ]. An unknown or invalid setting is an error that names it.
func (c Schema) Load(flags *pflag.FlagSet, environ []string) (Settings, error) {
	s, err := c.load(flags, environ, c.Keys())
	if err != nil {
		return Settings{}, err
	}
	if s.Name == "" {
		host, _ := os.Hostname() // a machine without a name is no reason to stop
		s.nameAfter(cmp.Or(host, "sensor"))
	}
	s.Baits = cmp.Or(s.Baits, filepath.Join(s.Data, "baits"))
	return s, cmp.Or(s.checkPorts(), s.checkTLS(), s.checkConsole(), s.checkFeeds())
}

// DataDir is [Schema.Load] for a command that needs only the data folder, and should
// not fail over the value of a setting that it does not use.
func (c Schema) DataDir(flags *pflag.FlagSet, environ []string) (string, error) {
	s, err := c.load(flags, environ, []string{"data"})
	return s.Data, err
}

// Signatures reads that one setting, as [Schema.DataDir] does its own.
func (c Schema) Signatures(flags *pflag.FlagSet, environ []string) ([]string, error) {
	s, err := c.load(flags, environ, []string{"signatures"})
	return s.Signatures, err
}

// LogsAsJSON reads that one setting, so that a mistake in another can be reported in the right form.
func (c Schema) LogsAsJSON(flags *pflag.FlagSet, environ []string) bool {
	s, err := c.load(flags, environ, []string{"log-format"})
	return err == nil && s.Log.JSON
}

// ExportKeys lists the settings of an export.
func ExportKeys() []string { return append(FeedPolicyKeys(), "data") }

// LoadOnly is [Schema.Load] for a command without decoys, which has only these keys.
func (c Schema) LoadOnly(flags *pflag.FlagSet, environ, keys []string) (Settings, error) {
	s, err := c.load(flags, environ, keys)
	return s, cmp.Or(err, s.checkConsole(), s.checkFeeds())
}

func (c Schema) load(flags *pflag.FlagSet, environ, keys []string) (Settings, error) {
	given, err := c.readSources(flags, environ)
	if err != nil {
		return Settings{}, err
	}
	s := c.blank()
	for _, row := range s.table() {
		if !slices.Contains(keys, row.key) {
			continue
		}
		chosen, ok := given[row.key]
		if !ok && row.fallback != "" {
			chosen = entry{origin: row.key, texts: []string{row.fallback}}
		}
		if err := row.apply(chosen); err != nil {
			return Settings{}, err
		}
	}
	return *s, nil
}

func (row setting) apply(e entry) error {
	for _, text := range e.texts {
		err := row.value.add(text)
		if err != nil && (row.secret || row.mayHoldSecret) {
			return fmt.Errorf("%s: invalid value: %w", e.origin, err)
		}
		if err != nil {
			return fmt.Errorf("%s: invalid value %q: %w", e.origin, text, err)
		}
	}
	return nil
}

// readSources returns the strongest entry for each key.
func (c Schema) readSources(flags *pflag.FlagSet, environ []string) (source, error) {
	given, err := c.readEnvironment(environ)
	if err != nil {
		return nil, err
	}
	maps.Copy(given, readFlags(flags))
	file, ok := given[fileKey]
	if !ok {
		return given, nil
	}
	path, err := parsePath(file.texts[0])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.origin, err)
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.origin, err)
	}
	saved, err := c.parseFile(path, text)
	if err != nil {
		return nil, err
	}
	maps.Copy(saved, given)
	return saved, nil
}

// readEnvironment takes an empty variable as unset, since that is how Compose
// passes on one that the operator has not set.
func (c Schema) readEnvironment(environ []string) (source, error) {
	keys := map[string]string{}
	for _, key := range append(c.Keys(), fileKey) {
		keys[variableFor(key)] = key
	}
	given := source{}
	for _, pair := range environ {
		name, text, _ := strings.Cut(pair, "=")
		if !strings.HasPrefix(name, variablePrefix) || strings.HasPrefix(name, testPrefix) {
			continue
		}
		key, ok := keys[name]
		if !ok {
			return nil, fmt.Errorf("unknown variable %s%s", name, c.suggestVariable(name))
		}
		if text = strings.TrimSpace(text); text != "" {
			row, _ := c.rowFor(key)
			given[key] = entry{origin: name, texts: row.split(text)}
		}
	}
	return given, nil
}

func (c Schema) rowFor(key string) (setting, bool) {
	for _, row := range c.blank().table() {
		if row.key == key {
			return row, true
		}
	}
	return setting{}, false
}

func (row setting) split(text string) []string {
	if row.value.isList {
		return splitList(text)
	}
	return []string{text}
}

func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
