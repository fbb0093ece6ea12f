// Package host is a make-believe Linux machine in memory. It does no I/O.
//
// An [Image] is what a machine starts as, and is shared. An [Overlay] holds one
// visitor's changes to its files, and may outlive many runs. A [Host] joins the
// two for one run, with a working folder, an environment and a clock of its own.
package host

import (
	"iter"
	"slices"
	"strings"
	"time"

	"antlion/internal/sim/varying"
)

// The limits on an environment.
const (
	MaxVariables    = 256
	MaxVariableSize = 32 << 10
)

// A User is an account.
type User struct {
	Name, Home, Shell string
	UID, GID          int
}

// A Kernel is what uname reports.
type Kernel struct{ System, Release, Version, Machine string }

// A Variable is an entry of the environment.
type Variable struct{ Name, Value string }

// Facts describe a machine and the process that runs on it.
type Facts struct {
	Name      string
	Kernel    Kernel
	User      User
	PID, CPUs int
	System    *System
	// Booted is when the kernel started, and Started when the container did.
	Booted, Started varying.Value[time.Time]
	// Placeholder says that the machine stands for one that is not known, so
	// nothing read from it should be believed.
	Placeholder bool
	// BusyBox says that sh and the common tools are BusyBox's, not dash and GNU's.
	BusyBox bool
}

// A Host is a machine as one process sees it. It is not safe for concurrent use.
type Host struct {
	Facts
	// Now is the time. This package never advances it; the caller does.
	Now varying.Moment
	// Wrote, if set, is told the path and whole content of a file after each write.
	Wrote func(path string, content []byte)
	// Witness is told when the time or a honeytoken is read, or a file changed.
	Witness *varying.Witness

	secrets *secrets
	// unfilled says that env is still the template, with names in place of honeytokens.
	unfilled bool
	image    *Image
	overlay  *Overlay
	dir      string
	// moved says that the working folder has been changed.
	moved bool
	env   []Variable // shared with the image, so replaced and never changed
}

// New starts a process on image, whose changes to files go to overlay.
func New(image *Image, overlay *Overlay, now time.Time) *Host {
	witness := &varying.Witness{}
	h := &Host{Facts: image.Facts, Now: varying.At(witness, now), Witness: witness, image: image, overlay: overlay, dir: image.Dir, env: image.Env}
	if h.System == nil {
		h.System = &System{Groups: []Group{{Name: h.User.Name, GID: h.User.GID}}}
	}
	return h
}

// Dir returns the working folder.
func (h *Host) Dir() string { return h.dir }

// Getenv returns a variable, and whether it is set.
func (h *Host) Getenv(name string) (string, bool) {
	i := h.variable(name)
	if i < 0 {
		return "", false
	}
	if h.unfilled && HasToken(h.env[i].Value) {
		h.fillEnviron()
	}
	return h.env[i].Value, true
}

// Environ yields the variables in the order they were first set.
func (h *Host) Environ() iter.Seq[Variable] {
	h.fillEnviron()
	return slices.Values(h.env)
}

// Setenv sets a variable.
func (h *Host) Setenv(name, value string) error {
	h.fillEnviron()
	i := h.variable(name)
	switch {
	case name == "" || strings.Contains(name, "="):
		return ErrInvalid
	case len(name)+len(value) > MaxVariableSize || i < 0 && len(h.env) >= MaxVariables:
		return ErrNoMemory
	case i < 0:
		h.env = append(slices.Clip(h.env), Variable{name, value})
	default:
		h.env = slices.Clone(h.env)
		h.env[i].Value = value
	}
	return nil
}

// Unsetenv removes a variable.
func (h *Host) Unsetenv(name string) {
	if i := h.variable(name); i >= 0 {
		h.fillEnviron()
		h.env = slices.Concat(h.env[:i], h.env[i+1:])
	}
}

func (h *Host) variable(name string) int {
	return slices.IndexFunc(h.env, func(v Variable) bool { return v.Name == name })
}
