package jobs

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A rule is one of LiteLLM's forbidden patterns. They are regular expressions
// there, but Go's \b, \w and \s know only ASCII, and a search for the literal
// part is far quicker on a large body.
type rule struct {
	text    string
	word    bool                   // a word boundary must precede
	follows func(rest string) bool // nil for anything
	message string
}

// rules is in LiteLLM's order: the first that matches anywhere gives the message.
var rules = slices.Concat(
	[]rule{
		{"import", true, startsWithSpace, "import statements are not allowed"},
		{"from", true, startsFromImport, "from...import statements are not allowed"},
		{"__import__", false, startsCall, "__import__() is not allowed"},
	},
	each("exec eval compile open getattr setattr delattr globals locals vars dir breakpoint input",
		rule{word: true, follows: startsCall, message: "() is not allowed"}),
	each("__builtins__ __globals__ __code__ __subclasses__ __bases__ __mro__ __class__ __dict__ __getattribute__ __reduce__ __reduce_ex__",
		rule{message: " access is not allowed"}),
	each("os sys subprocess shutil ctypes socket pickle",
		rule{word: true, follows: startsWithDot, message: " module access is not allowed"}),
)

func each(names string, like rule) (list []rule) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, rule{name, like.word, like.follows, name + like.message})
	}
	return list
}

// forbidden returns why the source filter refuses code, or "". Like the real
// one, it does not spare comments and strings.
func forbidden(code string) string {
	var present trigrams
	present.add(code)
	for _, r := range rules {
		if present.mayHold(r.text) && r.matches(code) {
			return r.message
		}
	}
	return ""
}

// trigrams marks the runs of three bytes in a text, by a hash. One pass then spares most rules their search.
type trigrams [1 << 12]bool

func trigramAt(s string, i int) int {
	return (int(s[i])<<8 ^ int(s[i+1])<<4 ^ int(s[i+2])) % len(trigrams{})
}

func (t *trigrams) add(text string) {
	for i := range len(text) - 2 {
		t[trigramAt(text, i)] = true
	}
}

func (t *trigrams) mayHold(text string) bool {
	for i := range len(text) - 2 {
		if !t[trigramAt(text, i)] {
			return false
		}
	}
	return true
}

func (r rule) matches(code string) bool {
	for at := 0; ; at++ {
		i := strings.Index(code[at:], r.text)
		if i < 0 {
			return false
		}
		at += i
		before, _ := utf8.DecodeLastRuneInString(code[:at])
		if (!r.word || !isWord(before)) && (r.follows == nil || r.follows(code[at+len(r.text):])) {
			return true
		}
	}
}

func isWord(r rune) bool  { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }
func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1C <= r && r <= 0x1F }

func startsWith(s string, class func(rune) bool) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return class(first)
}

func startsWithSpace(s string) bool { return startsWith(s, isSpace) }
func startsWithDot(s string) bool   { return strings.HasPrefix(s, ".") }
func startsCall(s string) bool      { return strings.HasPrefix(strings.TrimLeftFunc(s, isSpace), "(") }

// startsFromImport is \s+\w+\s+import\b.
func startsFromImport(s string) bool {
	for _, class := range []func(rune) bool{isSpace, isWord, isSpace} {
		if !startsWith(s, class) {
			return false
		}
		s = strings.TrimLeftFunc(s, class)
	}
	rest, ok := strings.CutPrefix(s, "import")
	return ok && !startsWith(rest, isWord)
}
