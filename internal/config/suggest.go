package config

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxTypos is how many edits away from a key a name may be and still suggest it.
const maxTypos = 3

func (c Schema) suggestKey(name string) string {
	if key := nearest(name, c.Keys()); key != "" {
		return "; did you mean " + key + "?"
	}
	return "; the settings are " + strings.Join(c.Keys(), ", ")
}

func (c Schema) suggestVariable(name string) string {
	if key := nearest(strings.TrimPrefix(name, variablePrefix), append(c.Keys(), fileKey)); key != "" {
		return "; did you mean " + variableFor(key) + "?"
	}
	return "; unset it, or see 'antlion serve --help' for the settings"
}

// nearest returns the key that name is a misspelling of, else the only one that
// it is part of or holds, else "".
func nearest(name string, keys []string) string {
	name = strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
	best, fewest := "", min(maxTypos, len(name)/2)+1
	var overlapping []string
	for _, key := range keys {
		if edits := levenshtein.ComputeDistance(name, key); edits < fewest {
			best, fewest = key, edits
		}
		if strings.Contains(name, key) || strings.Contains(key, name) {
			overlapping = append(overlapping, key)
		}
	}
	if best == "" && len(overlapping) == 1 {
		return overlapping[0]
	}
	return best
}
