// Package inert makes visitors' text safe to show: it cannot steer a terminal,
// reorder a line, hide characters or be clicked.
package inert

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns s on one line, with control characters, invisible characters
// and invalid UTF-8 written as escapes.
func Line(s string) string { return escape(s, false) }

// Text is like [Line] but keeps line feeds and tabs.
func Text(s string) string { return escape(s, true) }

func escape(s string, keepLayout bool) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case visible(r), keepLayout && (r == '\n' || r == '\t'):
			b.WriteString(s[:size])
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
		s = s[size:]
	}
	return b.String()
}

// visible leaves out the "graphic" characters that draw nothing, such as Hangul
// fillers and variation selectors, since both are used to hide text.
func visible(r rune) bool {
	return unicode.IsPrint(r) && (r < utf8.RuneSelf ||
		!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// Clip shortens s to at most n characters, the last of them an ellipsis.
func Clip(s string, n int) string {
	count, cut := 0, 0
	for i := range s {
		if count++; count == n {
			cut = i
		} else if count > n {
			return s[:cut] + "…"
		}
	}
	return s
}

var (
	scheme = regexp.MustCompile(`(?i)(?:(h)tt(ps?))?://`)
	// A dotted name that a chat client could take for a host. Python's own dotted
	// names look the same, so looksLikeHost decides.
	dottedName = regexp.MustCompile(`[\pL\pN_-]+(?:[.。．｡][\pL\pN_-]+)+\(?`)
	dots       = strings.NewReplacer(".", "[.]", "。", "[.]", "．", "[.]", "｡", "[.]")
)

// Defang rewrites the URLs, domains and addresses in s so that nothing links to
// them: hxxp://203[.]0[.]113[.]7/x.
func Defang(s string) string {
	s = dottedName.ReplaceAllStringFunc(s, func(name string) string {
		if looksLikeHost(name) {
			return dots.Replace(name)
		}
		return name
	})
	return scheme.ReplaceAllStringFunc(s, func(m string) string {
		if m == "://" {
			return "[://]"
		}
		return m[:1] + "xx" + m[3:len(m)-3] + "://"
	})
}

var fangs = strings.NewReplacer("[.]", ".", "[:]", ":", "[://]", "://", "hxxp", "http", "fxp:", "ftp:")

// Refang undoes [Defang], so that an indicator can be looked up as it is shown.
func Refang(s string) string { return fangs.Replace(s) }
