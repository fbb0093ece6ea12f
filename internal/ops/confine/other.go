//go:build !linux

package confine

import "errors"

var errNotLinux = errors.New("it needs Linux")

func restrictCalls() error { return errNotLinux }

func restrictFiles(Policy) error { return errNotLinux }

func allowOnlyComputing() error { return errNotLinux }

func barFiles() error { return errNotLinux }

func limitMemory(uint64) error { return errNotLinux }
