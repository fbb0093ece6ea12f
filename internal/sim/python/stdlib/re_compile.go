package stdlib

import (
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"antlion/internal/sim/python"
	"antlion/internal/sim/regex"
)

// The flags of re.
const (
	reIgnoreCase = 2
	reMultiline  = 8
	reDotAll     = 16
	reUnicode    = 32
	reVerbose    = 64
	reASCII      = 256
)

const (
	// reTranslateSteps is the price of translating a byte of a pattern.
	reTranslateSteps = 20
	// reEndMark stands for $ until the text to search is known.
	reEndMark = `(?:\z)`
)

var (
	reInlineFlags = regexp.MustCompile(`^\(\?([aiLmsux]+)\)`)
	reUnsupported = regexp.MustCompile(`^(\(\?(<?[=!]|P=|[>(])|\\[1-9]|[*+?}]\+)`)
	reCodeEscape  = regexp.MustCompile(`^\\(?:u([\da-fA-F]{4})|U([\da-fA-F]{8}))`)
	reFlagLetters = map[rune]int{'a': reASCII, 'i': reIgnoreCase, 'm': reMultiline, 's': reDotAll, 'x': reVerbose}

	// reUnicodeClasses are the contents of a character class for each escape.
	reUnicodeClasses = map[byte]string{
		'd': `\p{Nd}`, 'D': `\P{Nd}`, 'w': `\pL\pN_`, 'W': `\pC\pM\pS\pZ\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}`,
		's': `\t-\r\x1c-\x20\x85\pZ`,
		'S': `\x00-\x08\x0e-\x1b!-\x84\x86-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
			`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{10ffff}`,
	}
)

// A reTranslator rewrites a pattern in Go's syntax.
type reTranslator struct {
	in      *python.Interp
	pattern string
	flags   int
	at      int
	out     strings.Builder
	groups  []int // where each open group starts
	class   int   // where the open character class starts, or -1
}

func translatePattern(in *python.Interp, pattern string, flags int) (translated string, allFlags int) {
	in.Budget.Step(reTranslateSteps * len(pattern))
	t := &reTranslator{in: in, pattern: pattern, flags: flags, class: -1}
	if inline := reInlineFlags.FindStringSubmatch(pattern); inline != nil {
		for _, letter := range inline[1] {
			t.flags |= reFlagLetters[letter]
		}
		t.at = len(inline[0])
	}
	for _, letter := range "ims" {
		if t.flags&reFlagLetters[letter] != 0 {
			t.out.WriteString("(?" + string(letter) + ")")
		}
	}
	for t.at < len(pattern) {
		piece, size := t.piece(pattern[t.at:])
		in.Budget.Alloc(2 * len(piece))
		t.out.WriteString(piece)
		t.at += size
	}
	if t.class >= 0 {
		t.fail("unterminated character set", t.class)
	} else if len(t.groups) > 0 {
		t.fail("missing ), unterminated subpattern", t.groups[len(t.groups)-1])
	}
	return t.out.String(), t.flags
}

func (t *reTranslator) fail(message string, at int) {
	t.in.Raise(reError, "%s at position %d", message, utf8.RuneCountInString(t.pattern[:at]))
}

// piece translates the start of rest, and says how much of it that was.
func (t *reTranslator) piece(rest string) (piece string, size int) {
	if t.class < 0 && reUnsupported.MatchString(rest) {
		t.in.Known(t.in.Gap("re " + reUnsupported.FindString(rest)))
	}
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case r == '\\':
		return t.escape(rest)
	case t.class >= 0:
		return t.inClass(r), size
	case t.flags&reVerbose != 0 && strings.ContainsRune(asciiBlanks, r):
		return "", size
	case t.flags&reVerbose != 0 && r == '#':
		comment, _, _ := strings.Cut(rest, "\n")
		return "", len(comment)
	case strings.HasPrefix(rest, "(?#"):
		comment, _, _ := strings.Cut(rest, ")")
		return "", len(comment) + 1
	case strings.HasPrefix(rest, "{,") && isDigits(rest[2:]):
		return "{0,", 2
	case r == '$' && t.flags&reMultiline == 0:
		return reEndMark, size
	case t.at == 0 && strings.ContainsRune("*+?", r):
		t.fail("nothing to repeat", 0)
	case r == '[':
		t.class = t.at
	case r == '(':
		t.groups = append(t.groups, t.at)
	case r == ')' && len(t.groups) == 0:
		t.fail("unbalanced parenthesis", t.at)
	case r == ')':
		t.groups = t.groups[:len(t.groups)-1]
	}
	return string(r), size
}

func (t *reTranslator) inClass(r rune) string {
	if before := t.pattern[t.class:t.at]; r == ']' && before != "[" && before != "[^" {
		t.class = -1
	} else if r == '[' {
		return `\[`
	}
	return string(r)
}

func (t *reTranslator) escape(rest string) (piece string, size int) {
	if len(rest) == 1 {
		t.fail("bad escape (end of pattern)", t.at)
	}
	if code := reCodeEscape.FindStringSubmatch(rest); code != nil {
		return `\x{` + code[1] + code[2] + `}`, len(code[0])
	}
	letter := rest[1]
	switch class := reUnicodeClasses[letter]; {
	case class != "" && t.flags&reASCII == 0 && t.class >= 0:
		return class, 2
	case class != "" && t.flags&reASCII == 0:
		return "[" + class + "]", 2
	case letter == 'Z':
		return `\z`, 2
	case letter == 'b' && t.class >= 0:
		return `\x08`, 2
	case letter >= utf8.RuneSelf:
		return "", 1
	case strings.IndexByte("cCeEFgGhHiIjJkKlLmMoOpPqQRTuUVXyYz", letter) >= 0, strings.HasPrefix(rest, `\x{`):
		t.fail("bad escape "+rest[:2], t.at)
	}
	return rest[:2], 2
}

func compileProgram(in *python.Interp, expression string) regex.Program {
	program, err := regex.Compile(in.Budget, expression)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		switch fault.Code {
		case syntax.ErrInvalidRepeatOp:
			in.Raise(reError, "multiple repeat")
		case syntax.ErrMissingRepeatArgument:
			in.Raise(reError, "nothing to repeat")
		case syntax.ErrInvalidCharRange:
			in.Raise(reError, "bad character range %s", fault.Expr)
		default:
			in.Known(in.Gap("re: " + string(fault.Code)))
		}
	}
	return program
}

// A meteredReader makes a match pay for each character as it reads it.
type meteredReader struct {
	in     *python.Interp
	text   string
	binary bool
	steps  int
}

func (m *meteredReader) ReadRune() (r rune, size int, err error) {
	if m.text == "" {
		return 0, 0, io.EOF
	}
	m.in.Budget.Step(m.steps)
	r, size = firstCharacter(m.text, m.binary)
	m.text = m.text[size:]
	return r, size, nil
}

func firstCharacter(text string, binary bool) (r rune, size int) {
	switch {
	case text == "":
		return 0, 1
	case binary:
		return rune(text[0]), 1
	case len(text) >= 3 && text[0] == 0xED: // which includes the surrogates
		return 0xD000 | rune(text[1]&0x3F)<<6 | rune(text[2]&0x3F), 3
	}
	return utf8.DecodeRuneInString(text)
}
