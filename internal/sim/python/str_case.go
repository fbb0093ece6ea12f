package python

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

const (
	// caseSteps is the price of the full case mapping of one character.
	caseSteps = 8
	// otherDigits are the commoner characters that are digits without being decimal.
	otherDigits = "²³¹⁰⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨"
	// hanNumerals are the commoner letters that have a numeric value.
	hanNumerals = "零一二三四五六七八九十百千万萬亿億兆"
)

type letterCase uint8

const (
	lowerCase letterCase = iota
	upperCase
	titleCase
	foldedCase
)

func defineCase(t *Type) {
	isAlnum := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
	isDigit := func(r rune) bool {
		return unicode.IsDigit(r) || r >= utf8.RuneSelf && strings.ContainsRune(otherDigits, r)
	}
	strandMethods{
		"lower":      recase(func(_, _ rune) letterCase { return lowerCase }),
		"upper":      recase(func(_, _ rune) letterCase { return upperCase }),
		"title":      recase(func(previous, _ rune) letterCase { return caseIf(!isCased(previous), titleCase) }),
		"capitalize": recase(func(previous, _ rune) letterCase { return caseIf(previous == noRune, titleCase) }),
		"swapcase":   recase(func(_, r rune) letterCase { return caseIf(isLowercase(r), upperCase) }),
		"isalpha":    everyRune(unicode.IsLetter), "isalnum": everyRune(isAlnum), "isdigit": everyRune(isDigit),
		"isspace": func(s strand, c Call) Value { return everyRune(s.isSpace)(s, c) },
		"isascii": func(s strand, _ Call) Value { return Bool(s.in.strIsASCII(s.text)) },
		"islower": allCased(func(_, r rune) bool { return isLowercase(r) }),
		"isupper": allCased(func(_, r rune) bool { return isUppercase(r) }),
		"istitle": allCased(func(previous, r rune) bool { return isLowercase(r) == isCased(previous) }),
	}.define(t)
}

var unicodeMethods = strandMethods{
	"casefold":     recase(func(_, _ rune) letterCase { return foldedCase }),
	"isdecimal":    everyRune(unicode.IsDigit),
	"isnumeric":    everyRune(func(r rune) bool { return unicode.IsNumber(r) || strings.ContainsRune(hanNumerals, r) }),
	"isprintable":  func(s strand, c Call) Value { return Bool(s.text == "" || s.every(unicode.IsPrint)) },
	"isidentifier": strIsIdentifier,
}

// noRune stands for what is before the first character.
const noRune = unicode.MaxRune + 1

func caseIf(condition bool, to letterCase) letterCase {
	if condition {
		return to
	}
	return lowerCase
}

func isLowercase(r rune) bool {
	return r > 0 && (unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r))
}

func isUppercase(r rune) bool {
	return r > 0 && (unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r))
}

func isCased(r rune) bool { return isLowercase(r) || isUppercase(r) || r > 0 && unicode.IsTitle(r) }

func (s strand) every(match func(rune) bool) bool {
	_, rest := s.span(s.text, false, func(r rune) bool { return r >= 0 && match(r) })
	return rest == ""
}

func everyRune(match func(rune) bool) func(strand, Call) Value {
	return func(s strand, c Call) Value {
		s.in.Bind(c)
		return Bool(s.text != "" && s.every(match))
	}
}

// allCased tests that there are cased characters, and that each one fits.
func allCased(fits func(previous, r rune) bool) func(strand, Call) Value {
	return func(s strand, c Call) Value {
		s.in.Bind(c)
		previous, found := rune(noRune), false
		_, rest := s.span(s.text, false, func(r rune) bool {
			ok := !isCased(r) || fits(previous, r)
			previous, found = r, found || isCased(r)
			return ok
		})
		return Bool(found && rest == "")
	}
}

// recase puts each character into the case that choose gives.
func recase(choose func(previous, r rune) letterCase) func(strand, Call) Value {
	return func(s strand, c Call) Value {
		s.in.Bind(c)
		s.in.payRunes(2 * len(s.text))
		out, previous := strBuffer{in: s.in}, rune(noRune)
		for rest := s.text; rest != ""; {
			r, size := s.first(rest)
			char, to := rest[:size], choose(previous, r)
			rest = rest[size:]
			switch next, _ := s.first(rest); {
			case !isCased(r):
				out.add(char)
			case r == 'Σ' && to == lowerCase && isCased(previous) && !isCased(next):
				out.addRune('ς')
			case r >= utf8.RuneSelf:
				s.in.Budget.Step(caseSteps)
				out.add(to.caser().String(char))
			case to == upperCase || to == titleCase:
				out.addRune(unicode.ToUpper(r))
			default:
				out.addRune(unicode.ToLower(r))
			}
			previous = r
		}
		if s.str != nil && string(out.data) == s.text {
			return s.str
		}
		return s.result(out.String())
	}
}

func (to letterCase) caser() cases.Caser {
	switch to {
	case upperCase:
		return cases.Upper(language.Und)
	case titleCase:
		return cases.Title(language.Und)
	case foldedCase:
		return cases.Fold()
	}
	return cases.Lower(language.Und)
}

func strIsIdentifier(s strand, _ Call) Value {
	starts := func(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) }
	first, _ := s.first(s.text)
	return Bool(starts(first) && s.every(func(r rune) bool {
		return starts(r) || unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
	}))
}
