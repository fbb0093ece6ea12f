package pysyntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) || c >= utf8.RuneSelf
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// scanName scans an identifier, a keyword or a prefixed string.
func (s *scanner) scanName() token {
	start := s.pos
	for isNameByte(s.at(s.pos)) {
		s.pos++
	}
	text := s.src[start:s.pos]
	if c := s.at(s.pos); (c == '"' || c == '\'') && isStringPrefix(text) {
		return s.scanString(start)
	}
	if kind, ok := keywords[text]; ok {
		return s.token(kind, start)
	}
	for i, r := range text {
		if r >= utf8.RuneSelf && !isIdentifierRune(r, i == 0) {
			return s.errorToken(start, start+i, invalidCharacter(text[i:]))
		}
	}
	return s.token(tName, start)
}

// isIdentifierRune implements XID_Start and XID_Continue: what a rune normalises to must qualify too.
func isIdentifierRune(r rune, first bool) bool {
	if !hasIDProperty(r, first) {
		return false
	}
	for i, part := range norm.NFKC.String(string(r)) {
		if !hasIDProperty(part, first && i == 0) {
			return false
		}
	}
	return true
}

// Python 3.13 has Unicode 15.1, which added these to the 15.0 of Go's tables.
const (
	firstIdeograph151 = 0x2EBF0
	lastIdeograph151  = 0x2EE5D
	continuers151     = "\u200c\u200d\u30fb\uff65"
)

func hasIDProperty(r rune, first bool) bool {
	if unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) || firstIdeograph151 <= r && r <= lastIdeograph151 {
		return !unicode.Is(unicode.Pattern_Syntax, r)
	}
	return !first && (unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue) ||
		strings.ContainsRune(continuers151, r))
}

func normalize(name string) string {
	if isASCII(name) {
		return name
	}
	return norm.NFKC.String(name)
}

// invalidCharacter describes the first character of text.
func invalidCharacter(text string) string {
	switch r, size := utf8.DecodeRuneInString(text); {
	case r == utf8.RuneError && size == 1:
		return undecodable(text[0], 0)
	case unicode.IsPrint(r):
		return fmt.Sprintf("invalid character '%c' (%U)", r, r)
	default:
		return fmt.Sprintf("invalid non-printable character %U", r)
	}
}

func undecodable(c byte, position int) string {
	reason := "invalid start byte"
	if 0xC2 <= c && c <= 0xF4 {
		reason = "invalid continuation byte"
	}
	return fmt.Sprintf("(unicode error) 'utf-8' codec can't decode byte %#x in position %d: %s", c, position, reason)
}
