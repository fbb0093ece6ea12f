package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A fileKind is what a file's name says of its content.
type fileKind int

const (
	otherFile fileKind = iota // holds no code or prompt, as far as its name says
	plainFile                 // text, a template, or a name with no extension
	pythonFile
	yamlFile
	jsonFile
)

var (
	kinds = map[string]fileKind{
		"py": pythonFile, "pyw": pythonFile, "pyi": pythonFile,
		"yaml": yamlFile, "yml": yamlFile, "json": jsonFile, "jsonl": jsonFile, "ndjson": jsonFile,
		"pth": plainFile, "txt": plainFile, "md": plainFile, "prompt": plainFile,
		"j2": plainFile, "jinja": plainFile, "jinja2": plainFile, "tmpl": plainFile,
		"gz": otherFile, "bz2": otherFile, "xz": otherFile, "zst": otherFile, "zip": otherFile, "swp": otherFile,
	}
	versionControl = []string{".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", "CVS"}
)

// kindOf goes by the last extension that it knows, so config.yaml.bak is YAML.
func kindOf(path string) fileKind {
	extensions := strings.Split(strings.ToLower(filepath.Base(path)), ".")[1:]
	if len(extensions) == 0 {
		return plainFile
	}
	for _, extension := range slices.Backward(extensions) {
		if kind, ok := kinds[extension]; ok {
			return kind
		}
	}
	return otherFile
}

// isInstalled spots a folder of other people's packages, which are full of
// honest calls to the host.
func isInstalled(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "pyvenv.cfg"))
	return err == nil || filepath.Base(dir) == "node_modules"
}
