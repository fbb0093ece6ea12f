package pysyntax

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// maxIntDigits is CPython's limit on decimal literals, whose conversion is quadratic.
const maxIntDigits = 4300

type radix struct {
	name string
	bits int // of one digit
}

var radixes = map[byte]radix{'x': {"hexadecimal", 4}, 'o': {"octal", 3}, 'b': {"binary", 1}}

// digitValue returns the value of a hexadecimal digit, or 16 for any other byte.
func digitValue(c byte) int {
	switch {
	case isDigit(c):
		return int(c - '0')
	case 'a' <= c|0x20 && c|0x20 <= 'f':
		return int(c|0x20-'a') + 10
	}
	return 16
}

// skipDigits moves over digits that single underscores may separate, and reports whether it ended on one.
func (s *scanner) skipDigits(base int) bool {
	for {
		if digitValue(s.at(s.pos)) >= base {
			return false
		}
		for digitValue(s.at(s.pos)) < base {
			s.pos++
		}
		if s.at(s.pos) != '_' {
			return true
		}
		s.pos++
	}
}

func (s *scanner) scanNumber() token {
	start := s.pos
	if s.src[start] == '0' {
		if r, ok := radixes[s.at(start+1)|0x20]; ok {
			return s.scanPrefixedNumber(r)
		}
	}
	ok := s.src[start] == '.' || s.skipDigits(10)
	integerEnd := s.pos
	ok = ok && s.skipFraction() && s.skipExponent()
	if ok && s.at(s.pos)|0x20 == 'j' {
		s.pos++
		return s.endNumber(start, "imaginary", true)
	}
	if ok && s.pos == integerEnd && s.src[start] == '0' && strings.Trim(s.src[start:s.pos], "0_") != "" && s.at(s.pos)|0x20 != 'e' {
		return s.errorToken(start, start,
			"leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers")
	}
	return s.endNumber(start, "decimal", ok)
}

func (s *scanner) skipFraction() bool {
	if s.at(s.pos) != '.' {
		return true
	}
	s.pos++
	return !isDigit(s.at(s.pos)) || s.skipDigits(10)
}

func (s *scanner) skipExponent() bool {
	switch next := s.at(s.pos + 1); {
	case s.at(s.pos)|0x20 != 'e':
		return true
	case next == '+' || next == '-':
		s.pos += 2
	case isDigit(next):
		s.pos++
	default:
		return true
	}
	return s.skipDigits(10)
}

func (s *scanner) scanPrefixedNumber(r radix) token {
	start := s.pos
	s.pos += len("0x")
	if s.at(s.pos) == '_' {
		s.pos++
	}
	ok := s.skipDigits(1 << r.bits)
	if c := s.at(s.pos); isDigit(c) {
		s.pos++
		return s.errorToken(start, s.pos-1, fmt.Sprintf("invalid digit '%c' in %s literal", c, r.name))
	}
	return s.endNumber(start, r.name, ok)
}

// endNumber refuses a letter straight after a number, except for the keywords of "1if x else 2or 3".
func (s *scanner) endNumber(start int, name string, ok bool) token {
	if c := s.at(s.pos); ok && (!isNameByte(c) || c >= 0x80 || s.atKeywordAfterNumber()) {
		return s.token(tNumber, start)
	}
	return s.errorToken(start, s.pos-1, "invalid "+name+" literal")
}

func (s *scanner) atKeywordAfterNumber() bool {
	for _, word := range [...]string{"if", "in", "is", "and", "else", "for", "or", "not"} {
		if strings.HasPrefix(s.src[s.pos:], word) && (word[0] == 'i' || !isNameByte(s.at(s.pos+len(word)))) {
			return true
		}
	}
	return false
}

func (p *parser) number() Expr {
	span := p.tok.Span
	value, ok := numberValue(strings.ReplaceAll(p.text(), "_", ""))
	if !ok {
		p.complain(span, fmt.Sprintf("Exceeds the limit (%d digits) for integer string conversion: value has %d digits; "+
			"use sys.set_int_max_str_digits() to increase the limit - "+
			"Consider hexadecimal for huge integer literals to avoid decimal conversion limits.",
			maxIntDigits, len(p.text())-strings.Count(p.text(), "_")))
		p.next()
		return &BadExpr{span}
	}
	p.next()
	return &Constant{span, value}
}

// numberValue converts a well-formed literal. It fails only on too many decimal digits.
func numberValue(text string) (value any, ok bool) {
	if len(text) > 2 && text[0] == '0' {
		if r, ok := radixes[text[1]|0x20]; ok {
			return packDigits(text[2:], r.bits), true
		}
	}
	if last := len(text) - 1; text[last]|0x20 == 'j' {
		return complex(0, floatValue(text[:last])), true
	}
	if strings.ContainsAny(text, ".eE") {
		return floatValue(text), true
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	if len(text) > maxIntDigits {
		return nil, false
	}
	return new(big.Int).SetString(text, 10)
}

// floatValue gives infinity for a literal that is out of range, as Python does.
func floatValue(text string) float64 {
	// Near the ends of the range, package strconv is ten times slower than exact arithmetic.
	const maxShort, firstExtreme, lastExtreme = 64, 240, 400
	exponent, _ := strconv.Atoi(text[strings.IndexAny(text, "eE")+1:])
	if size := max(exponent, -exponent); len(text) <= maxShort && firstExtreme <= size && size <= lastExtreme {
		if exact, ok := new(big.Rat).SetString(text); ok {
			f, _ := exact.Float64()
			return f
		}
	}
	f, _ := strconv.ParseFloat(text, 64)
	return f
}

// packDigits converts in linear time, which big.Int.SetString does not promise.
func packDigits(digits string, bits int) any {
	packed := make([]byte, len(digits)*bits/8+2)
	for i := range len(digits) {
		bit := (len(digits) - 1 - i) * bits
		shifted := digitValue(digits[i]) << (bit % 8)
		packed[len(packed)-1-bit/8] |= byte(shifted)
		packed[len(packed)-2-bit/8] |= byte(shifted >> 8)
	}
	n := new(big.Int).SetBytes(packed)
	if n.IsInt64() {
		return n.Int64()
	}
	return n
}
