package shell

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// parseRanges reads a list such as 1,3-5,7-.
func (p *process) parseRanges(list string) (ranges [][2]int, ok bool) {
	p.Budget.Step(len(list))
	for part := range strings.SplitSeq(list, ",") {
		from, to, spans := strings.Cut(part, "-")
		if !spans {
			to = from
		}
		first, firstOK := parseCount(cmp.Or(from, "1"))
		last, lastOK := parseCount(cmp.Or(to, strconv.Itoa(math.MaxInt32)))
		if !firstOK || !lastOK || first == 0 || last < first || part == "" {
			return nil, false
		}
		ranges = append(ranges, [2]int{first, last})
	}
	return ranges, true
}

const cutOptions = "d|delimiter= f|fields= c|characters|b|bytes= s|only-delimited complement"

var runCut = withOptions(cutOptions, func(p *process, o options) {
	ranges, ok := p.parseRanges(cmp.Or(o.value("f"), o.value("c")))
	delimiter, byField, strict, invert := cmp.Or(o.value("d"), "\t"), o.has("f"), o.has("s"), o.has("complement")
	switch {
	case !o.has("f", "c"):
		p.misused(1, p.worded("you must specify", "expected")+" a list of bytes, characters, or fields")
		return
	case !ok:
		p.misused(1, "fields are numbered from 1")
		return
	case len(delimiter) > 1:
		p.misused(1, "the delimiter must be a single character")
		return
	case !byField:
		delimiter = ""
	}
	for _, line := range p.inputLines(o.operands) {
		if !strings.Contains(line, delimiter) {
			if !strict {
				p.println(line)
			}
			continue
		}
		number, separator := 0, ""
		for field := range strings.SplitSeq(line, delimiter) {
			p.Budget.Step(1 + len(ranges)/16)
			number++
			if slices.ContainsFunc(ranges, func(r [2]int) bool { return r[0] <= number && number <= r[1] }) != invert {
				p.print(separator, field)
				separator = delimiter
			}
		}
		p.print("\n")
	}
})

var trClasses = strings.NewReplacer(
	"[:alnum:]", "0-9A-Za-z", "[:alpha:]", "A-Za-z", "[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:xdigit:]", "0-9A-Fa-f",
	"[:space:]", "\t-\r ", "[:blank:]", "\t ", "[:print:]", " -~", "[:graph:]", "!-~", "[:cntrl:]", "\x00-\x1f\x7f", "[:punct:]", "!-/:-@[-`{-~")

// nextEscaped takes one byte, or one backslash escape, from text.
func nextEscaped(text string) (c byte, rest string) {
	if text[0] != '\\' || len(text) == 1 {
		return text[0], text[1:]
	}
	digits := text[1:min(4, len(text))]
	digits = digits[:len(digits)-len(strings.TrimLeft(digits, "01234567"))]
	if n, err := strconv.ParseUint(digits, 8, 16); err == nil {
		return byte(n), text[1+len(digits):]
	}
	return escapedByte(text[1]), text[2:]
}

func (p *process) expandSet(text string) (set []byte) {
	p.Budget.Step(len(text))
	for text = trClasses.Replace(text); text != ""; {
		var first byte
		first, text = nextEscaped(text)
		last := first
		if len(text) > 1 && text[0] == '-' {
			last, text = nextEscaped(text[1:])
		}
		for c := int(first); c <= int(last); c++ {
			p.Budget.Step(1)
			set = append(set, byte(c))
		}
	}
	return set
}

var runTr = withOperands("+d|delete s|squeeze-repeats c|C|complement", 1, func(p *process, o options) {
	from := p.expandSet(o.operands[0])
	if o.has("c") {
		from = slices.DeleteFunc(p.expandSet(`\000-\377`), func(c byte) bool { return bytes.IndexByte(from, c) >= 0 })
	}
	to, remove, squeeze := from, o.has("d"), o.has("s")
	if len(o.operands) > 1 {
		to = p.expandSet(o.operands[1])
	} else if !remove && !squeeze {
		p.misused(1, "missing operand after '"+o.operands[0]+"'\nTwo strings must be given when translating.")
		return
	}
	if len(to) == 0 && len(from) > 0 {
		p.fail("when not truncating set1, string2 must be non-empty")
		return
	}
	var table [256]struct {
		listed, squeezed bool
		becomes          byte
	}
	for i, c := range from {
		table[c].listed, table[c].becomes = true, to[min(i, len(to)-1)]
	}
	for _, c := range to {
		table[c].squeezed = squeeze
	}
	data := p.readStdin()
	p.Budget.Step(len(data) / 16)
	out := make([]byte, 0, len(data))
	for _, c := range data {
		if table[c].listed && remove {
			continue
		} else if table[c].listed {
			c = table[c].becomes
		}
		if !table[c].squeezed || len(out) == 0 || out[len(out)-1] != c {
			out = append(out, c)
		}
	}
	p.stdout.add(out)
})
