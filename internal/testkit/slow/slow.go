// Package slow marks the tests that "go test -short" leaves out, so that it stays under a minute.
package slow

import "testing"

// Test skips the rest of a test that takes more than about a fifth of a second, if -short is given.
func Test(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow: run it without -short")
	}
}
