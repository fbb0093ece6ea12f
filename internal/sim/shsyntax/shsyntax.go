// Package shsyntax parses Bash text from hostile sources in bounded time and
// memory, with no I/O. Use Parse in place of syntax.Parser, and Braces in place
// of the brace expansion of package expand.
package shsyntax

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The limits of Parse and Braces.
const (
	MaxSize       = 256 << 10 // bytes of source
	MaxTokens     = 16 << 10  // blanks and operator characters, quoted or not, which bound the tree's size
	MaxDepth      = 64        // constructs inside one another
	MaxHeight     = 2048      // nodes from the root to a leaf, which a chain of operators adds to
	MaxBraceWords = 256       // words that one word may expand to
)

const (
	maxBraces    = 32
	maxBraceWord = 4096
	// maxFrames leaves room for MaxDepth of the costliest construct.
	maxFrames = 32 * MaxDepth
	chunkSize = 256
	// fewTokens cannot nest deeply, so their parsing needs no watching.
	fewTokens = MaxDepth / 2
)

// ErrLimit is wrapped by the errors for text that may be valid but is too costly.
var ErrLimit = errors.New("shell text is past a limit")

var (
	errDepth  = fmt.Errorf("%w: nested more than %d deep, or too long a chain", ErrLimit, MaxDepth)
	errBraces = fmt.Errorf("%w: a word has more than %d braces, %d bytes or %d expansions", ErrLimit, maxBraces, maxBraceWord, MaxBraceWords)
)

// Parse parses source as Bash. A syntax error is the library's own, with its position.
func Parse(source string) (file *syntax.File, err error) {
	if len(source) > MaxSize {
		return nil, fmt.Errorf("%w: longer than %d bytes", ErrLimit, MaxSize)
	}
	tokens := Tokens(source)
	if tokens > MaxTokens {
		return nil, fmt.Errorf("%w: more than %d words and operators", ErrLimit, MaxTokens)
	}
	if tokens <= fewTokens && len(source) <= chunkSize {
		return parse(strings.NewReader(source))
	}
	done := make(chan struct{})
	// A stack of its own makes the frame count independent of the caller.
	go func() {
		defer close(done)
		file, err = parse(shallowReader{strings.NewReader(source)})
	}()
	<-done
	return file, err
}

// parsers are those that have succeeded. Making one costs more than parsing a line.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parse(source io.Reader) (file *syntax.File, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			file, err = nil, fmt.Errorf("shell parser failed: %v", cause)
		}
	}()
	parser := parsers.Get().(*syntax.Parser)
	if file, err = parser.Parse(source, ""); err != nil {
		return nil, err
	}
	parsers.Put(parser)
	if tooDeep(file) {
		return nil, errDepth
	}
	return file, nil
}

// Tokens estimates from above how many words and operators source has, which
// is what parsing it costs.
func Tokens(source string) (count int) {
	blank := false
	for i := range len(source) {
		wasBlank := blank
		blank = false
		switch source[i] {
		case ' ', '\t', '\r', '\n':
			if blank = true; !wasBlank {
				count++
			}
		case ';', '&', '|', '(', '{', '[', '<', '>', '$', '`', '\'', '"', ',', '!', '-', '+', '*', '/', '%', '^', '=', '?', '~':
			count++
		}
	}
	return count
}

// A shallowReader stops feeding a parser that has recursed too far. Counting
// brackets beforehand would not do: quotes can hide them, and keywords nest too.
type shallowReader struct{ source *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errDepth
	}
	return r.source.Read(p[:min(len(p), chunkSize)])
}

func tooDeep(file *syntax.File) (deep bool) {
	depths := []int{0}
	syntax.Walk(file, func(node syntax.Node) bool {
		depth := depths[len(depths)-1]
		switch node.(type) {
		case nil:
			depths = depths[:len(depths)-1]
			return true
		case *syntax.Subshell, *syntax.Block, *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp,
			*syntax.IfClause, *syntax.WhileClause, *syntax.ForClause, *syntax.CaseClause, *syntax.TimeClause,
			*syntax.ArithmExp, *syntax.ParenArithm, *syntax.UnaryArithm, *syntax.ParenTest, *syntax.UnaryTest:
			depth++
		}
		if deep = deep || depth > MaxDepth || len(depths) > MaxHeight; !deep {
			depths = append(depths, depth)
		}
		return !deep
	})
	return deep
}

// Braces returns the words that word's braces expand to, and leaves word
// unchanged. Past a limit it returns word alone, with an error.
func Braces(word *syntax.Word) ([]*syntax.Word, error) {
	braces, size := 0, len(word.Parts)
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
			size += len(lit.Value)
		}
	}
	alone := []*syntax.Word{word}
	if braces == 0 {
		return alone, nil
	}
	if braces > maxBraces || size > maxBraceWord {
		return alone, errBraces
	}
	split := &syntax.Word{Parts: slices.Clone(word.Parts)}
	if !syntax.SplitBraces(split) {
		return alone, nil
	}
	var words []*syntax.Word
	for expanded, err := range expand.BracesSeq(&expand.Config{}, split) {
		if err != nil || len(words) == MaxBraceWords {
			return alone, errBraces
		}
		words = append(words, expanded)
	}
	return words, nil
}
