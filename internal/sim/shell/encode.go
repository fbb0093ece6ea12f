package shell

import (
	"bytes"
	"cmp"
	"encoding/base32"
	"encoding/hex"
	"fmt"
	"hash"
	"slices"
	"strings"

	"antlion/internal/lists"
)

var rawBase32 = base32.StdEncoding.WithPadding(base32.NoPadding)

func baseCommand(encode func([]byte) string, decode func(string) ([]byte, error)) command {
	return func(p *process) {
		o, _ := p.getopt("d|decode w|wrap=")
		width, _ := parseCount(cmp.Or(o.value("w"), "76"))
		decoding := o.has("d")
		p.eachInput(o.operands, func(_ string, data []byte) {
			if p.Budget.Alloc(2 * len(data)); !decoding {
				p.printWrapped(encode(data), width)
				return
			}
			// Padding may end any number of pieces.
			for piece := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == '=' }) {
				decoded, err := decode(string(piece))
				if p.stdout.add(decoded); err != nil {
					p.fail("%s", p.worded("invalid input", "truncated input"))
					return
				}
			}
		})
	}
}

// printWrapped prints lines of a width, or with none the bare text.
func (p *process) printWrapped(text string, width int) {
	for ; width > 0 && text != ""; text = text[min(width, len(text)):] {
		p.println(text[:min(width, len(text))])
	}
	p.print(text)
}

func sumCommand(start func() hash.Hash) command {
	return func(p *process) {
		o, _ := p.getopt("")
		p.eachInput(o.operands, func(name string, data []byte) {
			p.Budget.Step(16 + len(data)/8)
			h := start()
			h.Write(data)
			p.printf("%x  %s\n", h.Sum(nil), name)
		})
	}
}

func runXxd(p *process) {
	p.args = slices.Clone(p.args)
	if i := slices.Index(p.args, "-ps"); i >= 0 {
		p.args[i] = "-p"
	}
	o, _ := p.getopt("p r l= c=")
	plain, reverse := o.has("p"), o.has("r")
	limit, limited := parseCount(o.value("l"))
	columns, chosen := parseCount(o.value("c"))
	p.eachInput(o.operands[:min(1, len(o.operands))], func(_ string, data []byte) {
		if limited {
			data = data[:min(limit, len(data))]
		}
		switch p.Budget.Step(len(data)); {
		case reverse:
			p.undump(data, plain)
		case plain && chosen:
			p.printWrapped(hex.EncodeToString(data), 2*cmp.Or(columns, len(data)))
		case plain:
			p.printWrapped(hex.EncodeToString(data), 60)
		default:
			p.dump(data, min(cmp.Or(columns, 16), 256))
		}
	})
}

func (p *process) dump(data []byte, columns int) {
	for offset := 0; offset < len(data); offset += columns {
		row := slices.Clone(data[offset:min(offset+columns, len(data))])
		groups := lists.MapSeq(slices.Chunk(row, 2), hex.EncodeToString)
		for i, c := range row {
			if c < ' ' || c > '~' {
				row[i] = '.'
			}
		}
		p.printf("%08x: %-*s  %s\n", offset, 2*columns+(columns-1)/2, strings.Join(groups, " "), row)
	}
}

func (p *process) undump(data []byte, plain bool) {
	var digits []byte
	for line := range bytes.Lines(data) {
		if !plain {
			_, line, _ = bytes.Cut(line, []byte(": "))
			line, _, _ = bytes.Cut(line, []byte("  "))
		}
		digits = append(digits, line...)
	}
	digits = slices.DeleteFunc(digits, func(c byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", c) < 0 })
	decoded, _ := hex.AppendDecode(nil, digits) // a last odd digit is dropped
	p.stdout.add(decoded)
}

// odFormats give the bytes in a unit, and its format, for each type.
var odFormats = map[string]struct {
	size   int
	format string
}{
	"o2": {2, " %06o"}, "o1": {1, " %03o"}, "x1": {1, " %02x"}, "x2": {2, " %04x"}, "x4": {4, " %08x"},
	"u1": {1, " %3d"}, "u2": {2, " %5d"}, "u4": {4, " %10d"}, "c": {1, ""},
}

func runOd(p *process) {
	o, _ := p.getopt("A= t= N= c x b v")
	kind := cmp.Or(o.value("t"), "o2")
	for _, g := range o.given {
		kind = cmp.Or(map[string]string{"c": "c", "x": "x2", "b": "o1"}[g.name], kind)
	}
	unit, known := odFormats[kind]
	if !known {
		p.gap("-t " + kind)
		unit = odFormats["o2"]
	}
	address := map[string]string{"": "%07o", "o": "%07o", "d": "%07d", "x": "%06x"}[o.value("A")]
	limit, limited := parseCount(o.value("N"))
	p.eachInput(o.operands, func(_ string, data []byte) {
		if limited {
			data = data[:min(limit, len(data))]
		}
		for at := 0; at < len(data); at += unit.size {
			if p.Budget.Step(4); at%16 == 0 && address != "" {
				p.printf(address, at)
			}
			if p.print(odUnit(data[at:min(at+unit.size, len(data))], unit.format)); (at+unit.size)%16 == 0 || at+unit.size >= len(data) {
				p.print("\n")
			}
		}
		if address != "" {
			p.printf(address+"\n", len(data))
		}
	})
}

func odUnit(data []byte, format string) string {
	value := 0
	for i, c := range data {
		value |= int(c) << (8 * i)
	}
	switch escape := strings.IndexByte("\x00\a\b\f\n\r\t\v", data[0]); {
	case format != "":
		return fmt.Sprintf(format, value)
	case escape >= 0:
		return `  \` + "0abfnrtv"[escape:escape+1]
	case value < ' ' || value > '~':
		return fmt.Sprintf(" %03o", value)
	}
	return fmt.Sprintf("%4c", value)
}
