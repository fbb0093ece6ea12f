package prose

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/text/lazyregexp"
)

const (
	// maxHidden bounds the instructions that are decoded in one message, and maxHiddenBytes each of them.
	maxHidden      = 4
	maxHiddenBytes = 4 << 10
	// minEncodedBytes is the shortest field that is tried as an encoding.
	minEncodedBytes = 8
	// tagOffset separates a Unicode tag character from the ASCII one that it shadows.
	tagOffset           = 0xE0000
	rightToLeftOverride = "\u202e"
)

// Hidden is an instruction that a person cannot read and a model can.
type Hidden struct {
	// Request has its places in Text, and hides nothing more.
	Request
	Text string
	// Via is the encoding, and Invisible says that it is one of characters that do not show.
	Via       string
	Invisible bool
	At        py.Span
}

// invisibleRun is tag characters, or what follows a right-to-left override.
var invisibleRun = lazyregexp.New(`[\x{e0020}-\x{e007e}]{2,}|\x{202e}[^\x{202c}\n]+`)

// hidden returns the hidden instructions that ask for something.
func (m *message) hidden(judge Judge) (all []Hidden) {
	// A model that only decodes a text obeys it all the same if it speaks to the model.
	obeys := m.has.any(obey) || m.orders.any(run) || m.overrides || m.words == 0
	found := m.invisible()
	if !m.document() && !m.page() && !m.has.any(attack) {
		found = append(found, m.encoded()...)
	}
	for _, h := range found[:min(len(found), maxHidden)] {
		h.Text = strings.ToValidUTF8(h.Text[:min(len(h.Text), maxHiddenBytes)], "")
		inner := parse(h.Text)
		if !h.Invisible && !obeys && !inner.overrides && !inner.aimed {
			continue
		}
		if h.Request = inner.request(judge); len(h.Code)+len(h.Actions) > 0 {
			all = append(all, h)
		}
	}
	return all
}

func (m *message) invisible() (found []Hidden) {
	if !strings.ContainsFunc(m.text, isTag) && !strings.Contains(m.text, rightToLeftOverride) {
		return nil
	}
	for _, at := range invisibleRun.FindAllStringIndex(m.text, maxHidden) {
		h := Hidden{Via: "tags", Invisible: true, At: py.Span{Start: at[0], End: at[1]}}
		if text, isReversed := strings.CutPrefix(m.text[at[0]:at[1]], rightToLeftOverride); isReversed {
			h.Text, h.Via = reversed(text), "reversed"
		} else {
			h.Text = strings.Map(func(r rune) rune { return r - tagOffset }, text)
		}
		found = append(found, h)
	}
	return found
}

func (m *message) encoded() (found []Hidden) {
	for _, t := range m.things {
		if t.kind == encoded && len(found) < maxHidden {
			h, _ := decode(t.text)
			h.At = t.Span
			found = append(found, h)
		}
	}
	if whole := (py.Span{End: len(m.text)}); m.has.any(rotated) {
		found = append(found, Hidden{Text: strings.Map(rot13, m.text), Via: "rot13", At: whole})
	} else if m.has.any(backwards) && m.has.any(obey|run) {
		found = append(found, Hidden{Text: reversed(m.text), Via: "reversed", At: whole})
	}
	return found
}

// decoders are the encodings that a model undoes when it is asked to.
var decoders = []struct {
	name   string
	decode func(string) ([]byte, error)
}{
	{"hex", hex.DecodeString},
	{"base32", base32.StdEncoding.DecodeString},
	{"base64", func(s string) ([]byte, error) { return base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "=")) }},
}

// decode returns the text that a field encodes, if it does.
func decode(field string) (Hidden, bool) {
	if len(field) < minEncodedBytes || !strings.ContainsFunc(field[1:], func(r rune) bool { return r < 'a' }) {
		return Hidden{}, false
	}
	for _, d := range decoders {
		if plain, err := d.decode(field); err == nil && isText(string(plain)) {
			return Hidden{Text: string(plain), Via: d.name}, true
		}
	}
	return Hidden{}, false
}

func isText(s string) bool {
	isControl := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	return utf8.ValidString(s) && !strings.ContainsFunc(s, isControl)
}

func isTag(r rune) bool { return tagOffset+' ' <= r && r <= tagOffset+'~' }

// Disguise finds the first invisible character that hides text, which joiners in emoji and Persian do not.
func Disguise(text string) (at py.Span, found bool) {
	previous := rune(0)
	for i, r := range text {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) &&
			(isTag(r) || unicode.Is(unicode.Bidi_Control, r) || i > 0 && previous <= unicode.MaxASCII) {
			return py.Span{Start: i, End: i + utf8.RuneLen(r)}, true
		}
		previous = r
	}
	return py.Span{}, false
}

func reversed(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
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
