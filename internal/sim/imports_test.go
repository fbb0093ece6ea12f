package sim

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// allowed lists what computes and nothing more, by path or, with a slash, by prefix.
// It is a list of what is safe, so a new way to reach the machine fails until someone looks.
var allowed = strings.Fields(`
	antlion/internal/lists antlion/internal/sim antlion/internal/sim/ antlion/internal/text/pyjson
	antlion/internal/text/lazyregexp
	bufio bytes cmp compress/ container/ encoding/ errors fmt hash hash/ html io iter maps math math/ path
	regexp regexp/syntax runtime runtime/debug slices sort strconv strings sync sync/atomic time unicode unicode/
	crypto/hmac crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 crypto/sha3 embed io/fs
	golang.org/x/text/ mvdan.cc/sh/v3/syntax mvdan.cc/sh/v3/expand mvdan.cc/sh/v3/pattern`)

func TestNothingHereCanTouchTheMachine(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		checked++
		for _, spec := range file.Imports {
			name := strings.Trim(spec.Path.Value, `"`)
			if !slices.ContainsFunc(allowed, func(a string) bool {
				return name == a || strings.HasSuffix(a, "/") && strings.HasPrefix(name, a)
			}) {
				t.Errorf("%s imports %s", path, name)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}
