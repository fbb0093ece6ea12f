package python

import (
	"strconv"
	"strings"
	"unicode"

	py "antlion/internal/sim/pysyntax"
)

// hexEscapes are the number of digits after each letter.
var hexEscapes = map[byte]int{'x': 2, 'u': 4, 'U': 8}

func encodeEscapes(t *transcoder, text string) {
	t.in.payRunes(len(text))
	for _, r := range Runes(text) {
		t.addEscaped(r)
	}
}

func encodeRawEscapes(t *transcoder, text string) {
	t.in.payRunes(len(text))
	for _, r := range Runes(text) {
		if r < byteValues {
			t.addByte(r)
		} else {
			t.addCode(r)
		}
	}
}

// escapeDecoder reads Latin-1, and leaves each backslash to escape, which returns where it stopped.
func escapeDecoder(escape func(t *transcoder, at int) (end int)) func(*transcoder, string) {
	return func(t *transcoder, data string) {
		t.in.payRunes(len(data))
		for at := 0; at < len(data); {
			if data[at] == '\\' {
				t.in.Budget.Step(1)
				at = escape(t, at)
			} else {
				t.addRune(rune(data[at]))
				at++
			}
		}
	}
}

func (t *transcoder) readRawEscape(at int) (end int) {
	rest := t.input[at+1:]
	if strings.HasPrefix(rest, "u") || strings.HasPrefix(rest, "U") {
		return t.readHexEscape(at)
	}
	if t.add(`\`); !strings.HasPrefix(rest, `\`) {
		return at + 1
	}
	t.add(`\`)
	return at + 2
}

func (t *transcoder) readEscape(at int) (end int) {
	rest := t.input[at+1:]
	if rest == "" {
		t.undecodable(at, at+1, `\ at end of string`)
		return at + 1
	}
	switch letter, simple := rest[0], strings.IndexByte(`\'"abfnrtv`, rest[0]); {
	case letter == '\n':
	case simple >= 0:
		t.addByte(rune("\\'\"\a\b\f\n\r\t\v"[simple]))
	case hexEscapes[letter] > 0:
		return t.readHexEscape(at)
	case letter == 'N':
		return t.readNamedEscape(at)
	case letter >= '0' && letter <= '7':
		digits := rest[:min(3, len(rest))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
		code, _ := strconv.ParseInt(digits, 8, 32)
		t.addRune(rune(code))
		return at + 1 + len(digits)
	default:
		t.add(`\`)
		return at + 1
	}
	return at + 2
}

func (t *transcoder) readHexEscape(at int) (end int) {
	letter, start := t.input[at+1], at+2
	wanted := hexEscapes[letter]
	end = start + leadingHexDigits(t.input[start:], wanted)
	switch code, err := strconv.ParseInt(t.input[start:end], 16, 32); {
	case end-start < wanted:
		t.undecodable(at, end, "truncated "+t.input[at:start]+strings.Repeat("X", wanted)+" escape")
	case err != nil || code > unicode.MaxRune:
		t.undecodable(at, end, "illegal Unicode character")
	default:
		t.addRune(rune(code))
	}
	return end
}

func (t *transcoder) readNamedEscape(at int) (end int) {
	const malformed = `malformed \N character escape`
	rest, opened := strings.CutPrefix(t.input[at+2:], "{")
	if !opened {
		t.undecodable(at, at+2, malformed)
		return at + 2
	}
	name, after, closed := strings.Cut(rest, "}")
	if end = len(t.input) - len(after); !closed {
		t.undecodable(at, end, malformed)
	} else if char, ok := t.in.characterNamed(name); ok {
		t.add(char)
	} else {
		t.undecodable(at, end, "unknown Unicode character name")
	}
	return end
}

// characterNamed asks the parser, which holds the table of names.
func (in *Interp) characterNamed(name string) (char string, ok bool) {
	const parseSteps = 100
	if in.Budget.Step(parseSteps + len(name)); strings.ContainsAny(name, `"\`) {
		return "", false
	}
	expr, faults := py.ParseExpr(`"\N{` + name + `}"`)
	if literal, isLiteral := expr.(*py.Constant); isLiteral && len(faults) == 0 {
		char, ok = literal.Value.(string)
	}
	return char, ok
}
