//go:build !race

package worker

const raceFactor, shadowFactor = 1, 1
