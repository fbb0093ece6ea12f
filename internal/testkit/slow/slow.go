// Package slow marks the tests that "go test -short" leaves out, so that it stays under a minute.
package slow

import (
	"flag"
	"strings"
	"testing"
)

// Test skips the rest of a test that takes more than about a fifth of a second, if -short is given.
func Test(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow: run it without -short")
	}
}

// AllBut is for the TestMain of a package whose tests add up to too much. If -short is given and -run is not,
// it leaves only the tests whose names start with one of quick, and reports true.
func AllBut(quick ...string) bool {
	flag.Parse()
	if !testing.Short() || flag.Lookup("test.run").Value.String() != "" {
		return false
	}
	return flag.Set("test.run", "^("+strings.Join(quick, "|")+")") == nil
}
