package confine

// Worker confines a process that only computes. It keeps the descriptors that it
// has, and may map memory bytes more than it has now. It can open no file or
// socket, start no process and signal no other.
func Worker(memory uint64) Status {
	// In this order, since each step takes away what the one before needs.
	limited := limitMemory(memory)
	files := outcome(barFiles())
	return Status{Seccomp: outcome(allowOnlyComputing()), Landlock: files, Memory: outcome(limited)}
}

// LimitMemory is only the part of [Worker] that limits memory.
func LimitMemory(memory uint64) Status {
	s := Current()
	s.Memory = outcome(limitMemory(memory))
	return s
}
