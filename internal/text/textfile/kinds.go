package textfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Kind is what a file's name says of its content.
type Kind int

// The kinds.
const (
	Other Kind = iota // holds no code or prompt, as far as its name says
	Plain             // text, a template, or a name with no extension
	Python
	YAML
	JSON
)

var (
	kinds = map[string]Kind{
		"py": Python, "pyw": Python, "pyi": Python, "yaml": YAML, "yml": YAML, "json": JSON, "jsonl": JSON, "ndjson": JSON,
		"pth": Plain, "txt": Plain, "md": Plain, "j2": Plain, "jinja": Plain, "jinja2": Plain, "tmpl": Plain, "prompt": Plain,
		"gz": Other, "bz2": Other, "xz": Other, "zst": Other, "zip": Other, "swp": Other,
	}
	versionControl = []string{".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", "CVS"}
)

// KindOf goes by the last extension that it knows, so config.yaml.bak is YAML.
func KindOf(path string) Kind {
	extensions := strings.Split(strings.ToLower(filepath.Base(path)), ".")[1:]
	if len(extensions) == 0 {
		return Plain
	}
	for _, extension := range slices.Backward(extensions) {
		if kind, ok := kinds[extension]; ok {
			return kind
		}
	}
	return Other
}

// isInstalled spots a folder of other people's packages, which are full of
// honest calls to the host.
func isInstalled(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	return err == nil || filepath.Base(dir) == "node_modules"
}
