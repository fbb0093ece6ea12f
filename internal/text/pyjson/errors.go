package pyjson

import "fmt"

// A SyntaxError is json.JSONDecodeError.
type SyntaxError struct {
	Msg          string
	Pos          int // in characters, from 0
	Line, Column int // from 1
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s: line %d column %d (char %d)", e.Msg, e.Line, e.Column, e.Pos)
}

// An Exception is any other error that the json module raises.
type Exception struct {
	Class string // such as "ValueError"
	Msg   string
}

func (e *Exception) Error() string { return e.Msg }

// ErrTooLarge says that [Compact] would write more than [MaxCompact] bytes.
var ErrTooLarge error = &Exception{"MemoryError", "out of memory"}
