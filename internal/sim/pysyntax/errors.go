package pysyntax

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"
)

// ErrorKind is the name of the exception that CPython raises.
type ErrorKind string

// The kinds of error.
const (
	SyntaxError      ErrorKind = "SyntaxError"
	IndentationError ErrorKind = "IndentationError"
	TabError         ErrorKind = "TabError"
	// RecursionError is for source that nests deeper than the tree may.
	RecursionError ErrorKind = "RecursionError"
)

// Error is a fault in the source, in CPython's words.
type Error struct {
	Kind   ErrorKind
	Msg    string
	Line   int // from 1
	Column int // from 1, in code points
	Span   Span
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s (line %d)", e.Kind, e.Msg, e.Line) }

const byteOrderMark = "\ufeff"

// Lines turns byte offsets into lines and columns. LF, CRLF and a lone CR each end a line.
type Lines struct {
	src    string
	starts []int32
}

// NewLines indexes src.
func NewLines(src string) *Lines {
	starts := make([]int32, 1, 1+strings.Count(src, "\n")+strings.Count(src, "\r"))
	starts[0] = int32(len(src) - len(strings.TrimPrefix(src, byteOrderMark)))
	for i := range len(src) {
		if src[i] == '\n' || src[i] == '\r' && !strings.HasPrefix(src[i+1:], "\n") {
			starts = append(starts, int32(i+1))
		}
	}
	return &Lines{src, starts}
}

// Line returns the line that holds offset, from 1.
func (l *Lines) Line(offset int) int {
	return max(1, sort.Search(len(l.starts), func(i int) bool { return int(l.starts[i]) > offset }))
}

// Position returns the line and the column in code points of offset, both from 1.
// It takes time in proportion to the column.
func (l *Lines) Position(offset int) (line, column int) {
	line = l.Line(offset)
	start := int(l.starts[line-1])
	return line, 1 + utf8.RuneCountInString(l.src[start:max(start, min(offset, len(l.src)))])
}

// Text returns a line without its ending, or "" if there is no such line.
func (l *Lines) Text(line int) string {
	if line < 1 || line > len(l.starts) {
		return ""
	}
	end := len(l.src)
	if line < len(l.starts) {
		end = int(l.starts[line])
	}
	return strings.TrimRight(l.src[l.starts[line-1]:end], "\r\n")
}
