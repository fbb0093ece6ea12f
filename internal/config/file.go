package config

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"antlion/internal/text/textfile"
)

// maxFileSize leaves room for some thousands of ignored networks.
const maxFileSize = 256 << 10

func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is larger than the limit of %d KiB", path, maxFileSize>>10)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func (c Schema) parseFile(path, text string) (source, error) {
	var document map[string]any
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		return nil, c.syntaxError(path, text, err)
	}
	lines := keyLines(text)
	inOrder := slices.SortedFunc(maps.Keys(document), func(a, b string) int { return lines[a] - lines[b] })
	saved := source{}
	for _, key := range inOrder {
		place := fmt.Sprintf("%s:%d", path, lines[key])
		row, ok := c.rowFor(key)
		if !ok {
			name := dottedName(key, document[key])
			return nil, fmt.Errorf("%s: unknown setting %q%s", place, name, c.suggestKey(name))
		}
		texts, err := row.textsOf(document[key])
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", place, key, err)
		}
		// As with a variable, an empty string leaves the setting unset.
		if document[key] != "" {
			saved[key] = entry{origin: place + ": " + key, texts: texts}
		}
	}
	return saved, nil
}

// keyLines finds the line of each top-level key. The library gives positions
// only in errors, so this decodes strictly into a struct that has no fields.
func keyLines(text string) map[string]int {
	lines := map[string]int{}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&struct{}{})
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, missing := range slices.Backward(strict.Errors) {
			lines[missing.Key()[0]], _ = missing.Position()
		}
	}
	return lines
}

// dottedName names the first setting under a [table], for the sake of the suggestion.
func dottedName(key string, value any) string {
	if table, ok := value.(map[string]any); ok && len(table) > 0 {
		return key + "." + slices.Min(slices.Collect(maps.Keys(table)))
	}
	return key
}

// textsOf writes a TOML value as it would be typed after the flag.
func (row setting) textsOf(value any) ([]string, error) {
	switch value := value.(type) {
	case string:
		return row.split(strings.TrimSpace(value)), nil
	case int64:
		return []string{strconv.FormatInt(value, 10)}, nil
	case bool:
		if row.value.isSwitch {
			return []string{strconv.FormatBool(value)}, nil
		}
	case []any:
		if row.value.isPorts {
			return []string{joinPorts(value)}, nil
		}
		if !row.value.isList {
			return nil, errors.New("want one value, not a list")
		}
		texts := make([]string, len(value))
		for i, item := range value {
			text, ok := item.(string)
			if !ok {
				return nil, fmt.Errorf("item %d: want a string in quotes", i+1)
			}
			texts[i] = strings.TrimSpace(text)
		}
		return texts, nil
	}
	return nil, errors.New("want a string in quotes or a whole number")
}

var assignedKey = regexp.MustCompile(`^\s*([\w-]+)\s*=`)

// syntaxError names the line and its key. The library's own explanation may
// quote the value, so it is left out where that could be a secret.
func (c Schema) syntaxError(path, text string, err error) error {
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	lines := strings.Split(text, "\n")
	decode, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", placeOfRepeat(path, lines), reason)
	}
	number, _ := decode.Position()
	line := lines[min(number, len(lines))-1]
	if strings.ContainsRune(line, '\u00a0') {
		return fmt.Errorf("%s:%d: not valid TOML; replace the line's no-break spaces with plain ones", path, number)
	}
	if key := c.openSecretList(lines[:min(number, len(lines))-1]); key != "" {
		return fmt.Errorf("%s:%d: %s: not valid TOML; each item needs straight quotes around it and a comma after it", path, number, key)
	}
	match := assignedKey.FindStringSubmatch(line)
	if match == nil {
		return fmt.Errorf(`%s:%d: not valid TOML (%s); write key = "value"`, path, number, reason)
	}
	const hint = "text needs straight quotes around it"
	if row, known := c.rowFor(match[1]); !known || row.secret || row.mayHoldSecret {
		return fmt.Errorf("%s:%d: %s: not valid TOML; %s", path, number, match[1], hint)
	}
	return fmt.Errorf("%s:%d: %s: not valid TOML (%s); %s", path, number, match[1], reason, hint)
}

// openSecretList returns the key of the list of secrets that lines end inside, if any.
func (c Schema) openSecretList(lines []string) (key string) {
	for _, line := range lines {
		if match := assignedKey.FindStringSubmatch(line); match != nil {
			if row, _ := c.rowFor(match[1]); row.secret && row.value.isList && strings.Contains(line, "[") {
				key = row.key
			}
		}
		if listEnd.MatchString(line) {
			key = ""
		}
	}
	return key
}

var listEnd = regexp.MustCompile(`]\s*(#.*)?$`)

// placeOfRepeat finds a key set twice, which the library reports without a line.
func placeOfRepeat(path string, lines []string) string {
	seen := map[string]bool{}
	for i, line := range lines {
		if match := assignedKey.FindStringSubmatch(line); match != nil {
			if seen[match[1]] {
				return fmt.Sprintf("%s:%d", path, i+1)
			}
			seen[match[1]] = true
		}
	}
	return path
}
