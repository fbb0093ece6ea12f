//go:build race

package worker

// The race detector takes about ten times the time and memory.
const raceFactor = 10
