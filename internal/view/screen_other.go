//go:build !unix

package view

// Abandoned is always false here, where only a write shows that the reader has gone.
func (s *Screen) Abandoned() bool { return false }
