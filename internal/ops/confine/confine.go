// Package confine makes the process give up, for good and on every thread,
// running programs and reaching files that are not its own.
package confine

import "sync/atomic"

// A Policy names the files that stay within reach, besides the system's own
// that name lookups, TLS, time zones and metrics need.
type Policy struct {
	// Write lists folders in which anything may be read, made and removed.
	Write []string
	// Read lists files and folders that stay readable when they, or the files in them, are replaced.
	Read []string
	// Scratch, if set, is a folder like those of Write that may itself be removed.
	Scratch string
}

// A Feature is one means of confinement.
type Feature struct {
	On bool
	// Reason says why it is not on.
	Reason string
}

func (f Feature) String() string {
	if f.On {
		return "on"
	}
	return "off (" + f.Reason + ")"
}

// Status says how far the process is confined: Seccomp bars programs, and Landlock files.
type Status struct {
	Seccomp, Landlock Feature
	// Memory is the kernel's limit on it, which only a worker has.
	Memory Feature
}

func (s Status) String() string {
	if !s.Seccomp.On && s.Seccomp == s.Landlock {
		return s.Seccomp.String()
	}
	return "seccomp " + s.Seccomp.String() + ", Landlock " + s.Landlock.String()
}

var current atomic.Pointer[Status]

// Current returns the outcome of [Apply].
func Current() Status {
	if s := current.Load(); s != nil {
		return *s
	}
	off := Feature{Reason: "the confine setting is false"}
	return Status{Seccomp: off, Landlock: off}
}

// Apply confines the process as far as the system allows. What it cannot do is in the status.
func Apply(p Policy) Status {
	s := Status{Seccomp: outcome(restrictCalls()), Landlock: outcome(restrictFiles(p))}
	current.Store(&s)
	return s
}

func outcome(err error) Feature {
	if err != nil {
		return Feature{Reason: err.Error()}
	}
	return Feature{On: true}
}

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
