package classify

import (
	"bytes"
	"iter"
	"sort"
	"strings"

	"antlion/internal/classify/prose"
)

const (
	// maxKeptLiteral is the longest string that squeezing leaves whole, and keptLiteralEnd what stays of each end of a longer one.
	maxKeptLiteral = 32 << 10
	keptLiteralEnd = 1 << 10
	maxKeptIndent  = 128
	// maxKeptRepeats is how many copies of one line stay.
	maxKeptRepeats = 8
	// maxTrackedLines bounds the memory that counting them takes.
	maxTrackedLines = 1 << 15
	// neighbourhood is how much stays on each side of a telling word, when not all the code can.
	neighbourhood = 4 << 10
)

type lexemeKind int

const (
	codeLexeme lexemeKind = iota
	stringLexeme
	commentLexeme
	blankLexeme
	newlineLexeme
)

type lexeme struct {
	kind lexemeKind
	span
}

// lexemes divides text as far as Python's strings, comments and lines go, in linear time and no memory.
func lexemes(text string) iter.Seq[lexeme] {
	return func(yield func(lexeme) bool) {
		for start := 0; start < len(text); {
			kind, size := nextLexeme(text[start:])
			if !yield(lexeme{kind, span{Start: start, End: start + size}}) {
				return
			}
			start += size
		}
	}
}

func nextLexeme(s string) (lexemeKind, int) {
	until := func(chars string) int {
		if i := strings.IndexAny(s, chars); i >= 0 {
			return i
		}
		return len(s)
	}
	switch s[0] {
	case '\n', '\r':
		return newlineLexeme, 1
	case '#':
		return commentLexeme, until("\r\n")
	case ' ', '\t', '\f':
		return blankLexeme, len(s) - len(strings.TrimLeft(s, " \t\f"))
	case '"', '\'':
		return stringLexeme, literalLength(s)
	}
	return codeLexeme, until("\r\n# \t\f\"'")
}

func literalLength(s string) int {
	quote := s[:1]
	if len(s) >= 3 && s[1] == s[0] && s[2] == s[0] {
		quote = s[:3]
	}
	for i := len(quote); i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '\n' && len(quote) == 1:
			return i
		case s[i] == quote[0] && strings.HasPrefix(s[i:], quote):
			return i + len(quote)
		}
	}
	return len(s)
}

// An excerpt is some spans of a text, joined.
type excerpt struct {
	text   []byte
	starts []excerptStart
}

type excerptStart struct{ here, original int }

func (x *excerpt) keep(text string, at span) {
	if n := len(x.starts); n == 0 || x.starts[n-1].original+len(x.text)-x.starts[n-1].here != at.Start {
		x.starts = append(x.starts, excerptStart{len(x.text), at.Start})
	}
	x.text = append(x.text, text[at.Start:at.End]...)
}

func (x *excerpt) truncate(size int) {
	x.text = x.text[:size]
	for len(x.starts) > 0 && x.starts[len(x.starts)-1].here >= size {
		x.starts = x.starts[:len(x.starts)-1]
	}
}

// original returns the span of the whole text that one of the excerpt came from.
func (x *excerpt) original(at span) span {
	offset := func(here int) int {
		i := sort.Search(len(x.starts), func(i int) bool { return x.starts[i].here > here })
		if i == 0 {
			return 0
		}
		return x.starts[i-1].original + here - x.starts[i-1].here
	}
	if at.End <= at.Start {
		return span{Start: offset(at.Start), End: offset(at.Start)}
	}
	return span{Start: offset(at.Start), End: offset(at.End-1) + 1}
}

// squeeze returns the given parts of text without comments, blank space, the
// middle of huge strings and lines repeated over and over. It stops once that is too long to parse.
func squeeze(text string, parts ...span) (x *excerpt, whole bool) {
	s := squeezer{text: text, excerpt: &excerpt{}, repeats: map[string]int{}}
	for _, part := range parts {
		for t := range lexemes(text[part.Start:part.End]) {
			t.Start, t.End = t.Start+part.Start, t.End+part.Start
			if s.take(t); len(s.excerpt.text) > maxParsedBytes {
				s.truncate(maxParsedBytes)
				return s.excerpt, false
			}
		}
	}
	return s.excerpt, true
}

type squeezer struct {
	*excerpt
	text    string
	line    int // where the excerpt's last line starts
	repeats map[string]int
}

func (s *squeezer) take(t lexeme) {
	switch size := t.End - t.Start; {
	case t.kind == commentLexeme:
		return
	case t.kind == blankLexeme && len(s.excerpt.text) > s.line:
		t.End = t.Start + 1
	case t.kind == blankLexeme:
		t.End = t.Start + min(size, maxKeptIndent)
	case size > maxKeptLiteral:
		s.keep(s.text, span{Start: t.Start, End: t.Start + len(strings.TrimRight(s.text[t.Start:t.Start+keptLiteralEnd], `\`))})
		t.Start = t.End - keptLiteralEnd
	}
	if s.keep(s.text, t.span); t.kind == newlineLexeme {
		s.endLine()
	}
}

func (s *squeezer) endLine() {
	line := s.excerpt.text[s.line:]
	if s.repeats[string(line)] == maxKeptRepeats || len(bytes.TrimSpace(line)) == 0 && !bytes.HasSuffix(s.excerpt.text[:s.line], []byte("\r")) {
		s.truncate(s.line)
	} else if len(s.repeats) < maxTrackedLines {
		s.repeats[string(line)]++
	}
	s.line = len(s.excerpt.text)
}

// tellingParts returns the lines around the words with which code reaches for something by name.
func tellingParts(text string) (parts []span) {
	for w := range words(text) {
		if !isGuardedName(w.name) && !tellingWords[w.name] && entryPoints[w.name] == "" {
			continue
		}
		at := span{Start: max(0, w.Start-neighbourhood), End: min(len(text), w.End+neighbourhood)}
		if last := len(parts) - 1; last >= 0 && at.Start <= parts[last].End {
			parts[last].End = at.End
		} else {
			parts = append(parts, at)
		}
	}
	for i, at := range parts {
		if first := strings.IndexByte(text[at.Start:at.End], '\n'); at.Start > 0 && 0 <= first && first < neighbourhood {
			parts[i].Start += first + 1
		}
		if last := strings.LastIndexByte(text[at.Start:at.End], '\n'); at.End < len(text) && at.End-at.Start-last < neighbourhood {
			parts[i].End = max(parts[i].Start, at.Start+last+1)
		}
	}
	return parts
}

var tellingWords = setOf("import vars attrgetter methodcaller format format_map __getattribute__ __dict__ globals loads")

// examineLarge evaluates what is left of a text without its padding. If that
// shows nothing and may have left code out, the whole text is scanned.
func examineLarge(text string) *findings {
	x, whole := squeezeToFit(text)
	f := examine(string(x.text))
	if f.alarms == 0 && (!whole || !prose.OpensWithCode(string(x.text))) {
		return scan(text)
	}
	f.partial = true
	for _, places := range f.marks {
		for i := range places {
			places[i].span = x.original(places[i].span)
		}
	}
	for i := range f.actions {
		f.actions[i].span = x.original(f.actions[i].span)
	}
	return f
}

// squeezeToFit shortens a text to maxParsedBytes, and reports whether it kept all that matters.
func squeezeToFit(text string) (x *excerpt, whole bool) {
	if x, whole = squeeze(text, span{End: len(text)}); !whole {
		x, _ = squeeze(text, tellingParts(text)...)
	}
	return x, whole
}
