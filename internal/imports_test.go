// Package internal holds only the test of which package may import which.
package internal

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The patterns match import paths without the module's name.
const (
	persona = `emulators(/.*)?|internal/personas`
	// interpreter leaves out classify/taxonomy and classify/indicator, which run no code and parse none.
	interpreter = `internal/sim(/.*)?|internal/classify(/prose)?|internal/worker(/sandbox|/colour)?`
)

var rules = []struct{ packages, neverReach string }{
	{`alerts|internal/(view|feeds|console|redact|query|webserver)(/.*)?`, persona + `|` + interpreter},
	{`internal/(config|fleet/wire|ops/doctor)`, persona + `|` + interpreter},
	{`storage|internal/store(/.*)?`, persona + `|` + interpreter + `|internal/classify/.*`},
	{`capture(/.*)?`, persona + `|` + interpreter + `|storage|internal/store(/.*)?`},
	{`(alerts|capture|cmd|emulators|storage|internal)(/.*)?`, `internal/testkit(/.*)?`},
}

func TestImportsPointOneWay(t *testing.T) {
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps
	all, err := packages.Load(&packages.Config{Mode: mode}, "antlion/...")
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("cannot load the module: %v", err)
	}
	for _, p := range all {
		// Or else go test would answer from its cache after a change.
		_, _ = os.ReadDir(p.Dir)
	}
	for _, rule := range rules {
		bound, banned := matching(rule.packages), matching(rule.neverReach)
		someBound, someBanned := false, false
		for _, p := range all {
			someBanned = someBanned || banned.MatchString(p.PkgPath)
			if !bound.MatchString(p.PkgPath) || strings.Contains(p.PkgPath, "/testkit/") {
				continue
			}
			someBound = true
			if path := pathTo(banned, p, map[string]bool{}); path != "" {
				t.Errorf("%s%s", p.PkgPath, path)
			}
		}
		if !someBound || !someBanned {
			t.Errorf("this rule is about packages that do not exist: %v", rule)
		}
	}
}

func matching(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^antlion/(` + pattern + `)$`)
}

// pathTo returns a chain of imports from p to a banned package, or "".
func pathTo(banned *regexp.Regexp, p *packages.Package, seen map[string]bool) string {
	for path, next := range p.Imports {
		if banned.MatchString(path) {
			return " imports " + path
		}
		if !seen[path] {
			seen[path] = true
			if rest := pathTo(banned, next, seen); rest != "" {
				return " imports " + path + ", which" + rest
			}
		}
	}
	return ""
}

func TestThereAreFewFolders(t *testing.T) {
	const limit = 18
	entries, err := os.ReadDir(".")
	folders := 0
	for _, entry := range entries {
		if entry.IsDir() {
			folders++
		}
	}
	if err != nil || folders > limit {
		t.Errorf("internal has %d folders, and may have %d (%v)", folders, limit, err)
	}
}
