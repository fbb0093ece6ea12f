// Package e2e holds the tests that drive the built binary over real sockets,
// as an operator and its visitors would.
package e2e
