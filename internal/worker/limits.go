package worker

import "time"

// The hard limits on one job. The step budgets of the simulation and the classifier end ordinary excess long before.
const (
	maxCPU = 2 * time.Second * raceFactor
	// maxWall is for a worker that stands still, and where the system does not tell its CPU time.
	maxWall = 3 * maxCPU
	// maxMemory is what a worker may map beyond what it starts with.
	maxMemory = 64 << 20 * raceFactor
	maxStack  = 16 << 20 * raceFactor
)

const (
	// defaultSize is one for each of two sources, and one that slow sources cannot take. More would not fit in 256 MiB.
	defaultSize = 3

	// softMemory is where a worker's garbage collector starts to work harder.
	softMemory = maxMemory * 7 / 16
	// wornMemory is the size at which a worker is replaced, since Go never unmaps its heap.
	wornMemory = maxMemory * 3 / 4

	// maxWait is how long a visitor's job waits for a worker.
	maxWait = 20 * time.Second * raceFactor
	// requestCPU is the worker time after which a request's further payloads are only scanned.
	requestCPU = 250 * time.Millisecond * raceFactor
)
