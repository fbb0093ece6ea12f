package bait

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// keyLines holds the line of each table and key, by its dotted path in lower case.
type keyLines map[string]int

// of falls back on the table around a key that is absent, and then on the top of the file.
func (l keyLines) of(key string) int {
	for key = strings.ToLower(key); ; {
		if line, ok := l[key]; ok {
			return line
		}
		dot := strings.LastIndexByte(key, '.')
		if dot < 0 {
			return 1
		}
		key = key[:dot]
	}
}

// decode reads text strictly. Its error starts with a line number.
func decode(text string, f *file) (keyLines, error) {
	lines, err := findKeys(text)
	if err != nil {
		return nil, err
	}
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(f)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		unknown := strict.Errors[0]
		line, _ := unknown.Position()
		return nil, fmt.Errorf("%d: unknown key %q; %s", line, strings.Join(unknown.Key(), "."), knownKeys(unknown.Key()))
	}
	line := 1
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = placed.Position()
	}
	if err == nil {
		return lines, nil
	}
	if all := strings.Split(text, "\n"); strings.ContainsRune(all[min(line, len(all))-1], '\u00a0') {
		return nil, fmt.Errorf("%d: not valid TOML; replace the line's no-break spaces with plain ones", line)
	}
	return nil, fmt.Errorf("%d: %s", line, explain(err))
}

// findKeys also finds a key set twice, which the library reports without a line.
// It leaves bad syntax to the decoder.
func findKeys(text string) (keyLines, error) {
	lines, table := keyLines{}, ""
	var p unstable.Parser
	for p.Reset([]byte(text)); p.NextExpression(); {
		var parts []string
		line := 0
		for key := p.Expression().Key(); key.Next(); {
			parts, line = append(parts, strings.ToLower(string(key.Node().Data))), p.Shape(key.Node().Raw).Start.Line
		}
		name := strings.Join(parts, ".")
		if p.Expression().Kind == unstable.KeyValue {
			name = table + name
		} else {
			table = name + "."
		}
		if first, repeated := lines[name]; repeated {
			return nil, fmt.Errorf("%d: %q is already set on line %d", line, name, first)
		}
		lines[name] = line
	}
	return lines, nil
}

// knownKeys lists the keys that could stand where path does.
func knownKeys(path []string) string {
	table, where := reflect.TypeFor[file](), "at the top"
	if field, ok := table.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, path[0]) }); ok {
		if table, where = field.Type, "in ["+path[0]+"]"; table.Kind() == reflect.Pointer {
			table = table.Elem()
		}
	}
	if table.Kind() != reflect.Struct {
		return path[0] + " is not a table"
	}
	var keys []string
	for field := range table.Fields() {
		key, tagged := field.Tag.Lookup("toml")
		if !tagged {
			key = strings.ToLower(field.Name)
		}
		keys = append(keys, key)
	}
	return "the keys " + where + " are " + strings.Join(keys, ", ")
}

var wrongType = regexp.MustCompile(`^cannot (?:decode|store) .* of type (\S+)$`)

// explain puts the library's error in the operator's terms.
func explain(err error) string {
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	match := wrongType.FindStringSubmatch(reason)
	if match == nil {
		return "not valid TOML (" + reason + ")"
	}
	switch match[1] {
	case "string":
		return "want text in quotes"
	case "int":
		return "want a whole number, without quotes"
	case "bool":
		return "want true or false"
	case "[]string":
		return `want a list, as in ["a", "b"]`
	}
	return `want a table, as in { name = "text" }`
}
