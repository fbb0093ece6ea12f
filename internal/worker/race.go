//go:build race

package worker

// The race detector takes about ten times the time and memory.
const raceFactor = 10

// It also maps shadows of the heap, which the kernel counts and Go's runtime does not.
const shadowFactor = 4
