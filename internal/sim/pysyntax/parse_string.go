package pysyntax

import "strings"

// maxRepeatedEcho is how many bytes more than the whole source f"{x=}" fields may repeat.
// Only nesting them gets there, as each level repeats all the levels inside it.
const maxRepeatedEcho = 64 << 10

// joiner gathers adjacent literals, merging neighbouring text into one constant.
type joiner struct {
	values   []Expr
	text     []byte
	textSpan Span
}

func (j *joiner) flush() {
	if len(j.text) > 0 {
		j.values = append(j.values, &Constant{j.textSpan, string(j.text)})
	}
	j.text, j.textSpan = j.text[:0], Span{}
}

func (p *parser) appendText(j *joiner, span Span, text string, q quoting) {
	var problem string
	if j.text, problem = decodeLiteral(j.text, text, q); problem != "" {
		p.complain(span, problem)
	}
	if j.textSpan == (Span{}) {
		j.textSpan = span
	}
	j.textSpan.End = span.End
}

// stringLiterals parses a run of adjacent strings and f-strings.
func (p *parser) stringLiterals() Expr {
	start := p.tok.Start
	var j joiner
	var sawBytes, sawStr, formatted bool
	for p.at(tString) || p.at(tFStringStart) {
		q := readQuoting(p.src, p.tok.Start)
		sawBytes, sawStr, formatted = sawBytes || q.bytes, sawStr || !q.bytes, formatted || q.formatted
		if q.formatted {
			p.next()
			p.fstringParts(&j, q)
			p.expect(tFStringEnd)
			continue
		}
		end := p.tok.End
		if !p.tok.cut {
			end -= len(q.quote)
		}
		p.appendText(&j, p.tok.Span, p.src[q.body:end], q)
		p.next()
	}
	if sawBytes && sawStr {
		p.complain(p.tok.Span, "cannot mix bytes and nonbytes literals")
	}
	switch {
	case formatted:
		j.flush()
		return &JoinedStr{p.spanFrom(start), j.values}
	case sawStr:
		return &Constant{p.spanFrom(start), string(j.text)}
	}
	return &Constant{p.spanFrom(start), append([]byte{}, j.text...)}
}

func (p *parser) fstringParts(j *joiner, q quoting) {
	for {
		switch p.tok.kind {
		case tFStringText:
			p.appendText(j, p.tok.Span, p.text(), q)
			p.next()
		case tLBrace:
			p.replacementField(j, q)
		default:
			return
		}
	}
}

func (p *parser) replacementField(j *joiner, q quoting) {
	start, inside := p.tok.Start, p.scanner
	p.next()
	field := &FormattedValue{Value: p.fieldExpression()}
	expected := "'=', or '!', or ':', or '}'"
	selfDocumenting := p.accept(tAssign)
	if selfDocumenting {
		expected = "'!', or ':', or '}'"
		p.echoField(j, inside)
	}
	if p.at(tBang) {
		expected = "':' or '}'"
		field.Conversion = p.conversion()
	}
	if colon := p.tok.Start; p.accept(tColon) {
		expected = "'}', or format specs"
		var spec joiner
		p.fstringParts(&spec, q)
		spec.flush()
		field.FormatSpec = &JoinedStr{p.spanFrom(colon), spec.values}
	}
	if selfDocumenting && field.Conversion == 0 && field.FormatSpec == nil {
		field.Conversion = 'r'
	}
	if !p.accept(tRBrace) {
		p.fail(p.tok.Span, "f-string: expecting "+expected)
	}
	field.Span = p.spanFrom(start)
	j.flush()
	j.values = append(j.values, field)
}

// echoField adds the text that f"{x=}" repeats, from where the scanner inside stands.
func (p *parser) echoField(j *joiner, inside scanner) {
	span := Span{inside.pos, p.prevEnd}
	if p.at(tBang) || p.at(tColon) || p.at(tRBrace) {
		span.End = p.tok.Start
	}
	if p.echoed += span.End - span.Start; p.echoed > len(p.src)+maxRepeatedEcho {
		p.complain(span, "f-string: expressions nested too deeply")
		return
	}
	p.appendText(j, span, withoutComments(inside, span.End), quoting{raw: true})
}

func (p *parser) fieldExpression() Expr {
	if p.at(tAssign) || p.at(tBang) || p.at(tColon) || p.at(tRBrace) {
		p.fail(p.tok.Span, "f-string: valid expression required before '"+p.text()+"'")
	}
	start, sound := p.tok.Start, p.fault == nil
	expr := p.yieldOrExpressions()
	if !sound {
		return expr
	}
	if p.prevEnd <= start {
		p.reword("f-string: expecting a valid expression after '{'")
	}
	p.reword("f-string: expecting '=', or '!', or ':', or '}'")
	return expr
}

func (p *parser) conversion() rune {
	bang := p.tok.Span
	p.next()
	switch {
	case p.at(tColon) || p.at(tRBrace):
		p.fail(p.tok.Span, "f-string: missing conversion character")
		return 0
	case !p.at(tName):
		p.fail(p.tok.Span, "f-string: invalid conversion character")
		return 0
	case p.tok.Start != bang.End:
		p.complain(bang, "f-string: conversion type must come right after the exclamanation mark")
	}
	span := p.tok.Span
	name := p.identifier()
	if name != "s" && name != "r" && name != "a" {
		p.complain(span, "f-string: invalid conversion character '"+name+"': expected 's', 'r', or 'a'")
		return 0
	}
	return rune(name[0])
}

// withoutComments returns the source from where s stands up to end.
func withoutComments(s scanner, end int) string {
	if text := s.src[s.pos:end]; !strings.Contains(text, "#") {
		return text
	}
	var out strings.Builder
	for s.pos < end {
		gap := s.pos
		tok := s.scan()
		for line := range strings.Lines(s.src[gap:min(tok.Start, end)]) {
			space, _, commented := strings.Cut(line, "#")
			out.WriteString(space)
			if commented {
				out.WriteByte('\n')
			}
		}
		out.WriteString(s.src[min(tok.Start, end):min(tok.End, end)])
	}
	return out.String()
}
