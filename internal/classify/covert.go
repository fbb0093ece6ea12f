package classify

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/lazyregexp"
)

// Orders that a person cannot read and a model can: encoded, invisible or reversed.

const (
	// maxEncodedRuns bounds the stretches of one message that are decoded.
	maxEncodedRuns = 4
	// Reading prose is slow, so they share maxProseBytes. Each gets at least minDecodedBytes.
	minDecodedBytes = 512
)

var (
	encodedRun = lazyregexp.New(`[A-Za-z0-9+/]{8,}={1,6}|[A-Za-z0-9+/]{16,}`)
	rot13Cue   = cue(`rot[ -]?13`)
	// hiddenRun is tag characters, or what follows a right-to-left override.
	hiddenRun = lazyregexp.New(`[\x{e0020}-\x{e007e}]{2,}|\x{202e}[^\x{202c}\n]+`)
)

const rightToLeftOverride = "\u202e"

// readHiddenOrders reads invisible and reversed text by itself, and reports whether it is an attack.
func (e *examination) readHiddenOrders(text string) bool {
	if !strings.ContainsFunc(text, isTag) && !strings.Contains(text, rightToLeftOverride) {
		return false
	}
	return e.raises(func() {
		for _, run := range hiddenRun.FindAllStringIndex(text, maxEncodedRuns) {
			hidden, reversed := strings.CutPrefix(text[run[0]:run[1]], rightToLeftOverride)
			shown, via := []rune(visible(shorten(hidden, 4*maxProseBytes))), "tags"
			if reversed {
				slices.Reverse(shown)
				via = "reversed"
			}
			e.adopt(string(shown), via, taxonomy.UnicodeDisguise, span{Start: run[0], End: run[1]})
		}
	})
}

// proseDecoders are the encodings that a model undoes when it is asked to.
var proseDecoders = []struct {
	name   string
	decode func(string) ([]byte, error)
}{
	{"hex", hex.DecodeString},
	{"base32", base32.StdEncoding.DecodeString},
	{"base64", func(s string) ([]byte, error) { return base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "=")) }},
}

// readEncodedOrders decodes what a message wants obeyed, and reports whether that is an attack.
func (e *examination) readEncodedOrders(text string) bool {
	return e.raises(func() {
		for _, run := range encodedRun.FindAllStringIndex(text, maxEncodedRuns) {
			for _, d := range proseDecoders {
				if plain, err := d.decode(text[run[0]:run[1]]); err == nil && isText(string(plain)) {
					e.adopt(string(plain), d.name, taxonomy.EncodedPayload, span{Start: run[0], End: run[1]})
					break
				}
			}
		}
		if e.alarms == 0 && rot13Cue.MatchString(text) {
			decoded := strings.Map(rot13, rot13Cue.ReplaceAllString(text, ""))
			e.adopt(decoded, "rot13", taxonomy.EncodedPayload, span{End: len(text)})
		}
	})
}

// adopt examines a decoded instruction, and takes over what that finds as a layer.
func (e *examination) adopt(instruction, decoder, disguise string, at span) {
	if e.decoded {
		return
	}
	if isShellCommand(instruction) && !isCodeLine(instruction) {
		instruction = "Run `" + instruction + "`"
	}
	inner := newExamination(newFindings())
	inner.decoded, inner.allowance = true, e.allowance
	defer inner.close()
	read := shorten(instruction, max(maxProseBytes-e.decodedBytes, minDecodedBytes))
	e.decodedBytes += len(read)
	inner.readMessage(read)
	if e.partial = e.partial || inner.partial; inner.alarms == 0 {
		return
	}
	e.flag(disguise, at)
	src, _ := e.unpack("text", instruction, at, decoder)
	e.current = src.layer
	for technique := range inner.marks {
		e.note(technique, at)
	}
	for _, d := range inner.actions {
		d.span = at
		e.record(d)
	}
	e.current = 0
}

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

func rot13(r rune) rune {
	switch lower := r | 0x20; {
	case 'a' <= lower && lower <= 'm':
		return r + 13
	case 'n' <= lower && lower <= 'z':
		return r - 13
	}
	return r
}
