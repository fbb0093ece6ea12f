package shell

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	// endlessSize is what an endless source gives, and maxDeviceRead the most that can be asked of one.
	endlessSize   = 16 << 10
	maxDeviceRead = 256 << 10
)

// noise returns bytes that look random, and depend only on the host, its clock and salt.
func (p *process) noise(salt string, size int) []byte {
	p.Budget.Step(lookupSteps)
	p.Budget.Alloc(size)
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, p.Host.Name, p.Host.Now.Read().UnixNano(), p.Budget.Room(), salt))).Read(data)
	return data
}

// readUpTo is readFile, but takes only size bytes from a device that has no end.
func (p *process) readUpTo(name string, size int) ([]byte, error) {
	switch size = min(size, maxDeviceRead); p.Host.Abs(p.lookup(name)) {
	case "/dev/zero":
		p.Budget.Alloc(size)
		return make([]byte, size), nil
	case "/dev/random", "/dev/urandom":
		return p.noise("", size), nil
	}
	return p.readFile(name)
}

var runCat = withOptions("n|number E|show-ends v|show-nonprinting A|show-all u", func(p *process, o options) {
	numbered, ends, visible, tabs, number := o.has("n"), o.has("E", "A"), o.has("v", "A"), o.has("A"), 0
	for _, name := range operandsOr(o.operands, "-") {
		data, err := p.readUpTo(name, endlessSize)
		if err != nil {
			p.fail("%s: %v", p.worded(name, "can't open '"+name+"'"), err)
		}
		if !numbered && !ends && !visible {
			p.stdout.add(data)
			continue
		}
		for line := range bytes.Lines(data) {
			if number++; numbered {
				p.printf("%6d\t", number)
			}
			for _, c := range line {
				switch {
				case c == '\n' && ends:
					p.print("$\n")
				case !visible || c == '\n' || c == '\t' && !tabs:
					p.stdout.add([]byte{c})
				default:
					p.print(caretNotation(c))
				}
			}
		}
	}
})

func caretNotation(c byte) string {
	switch {
	case c >= 0x80:
		return "M-" + caretNotation(c-0x80)
	case c < ' ' || c == 0x7f:
		return "^" + string(rune(c^0x40))
	}
	return string(rune(c))
}

func runTee(p *process) {
	o, _ := p.getopt("a|append i")
	data, keep := p.readStdin(), o.has("a")
	p.stdout.add(data)
	for _, name := range o.operands {
		if err := p.store(name, data, keep); err != nil {
			p.fail("%s: %v", name, err)
		}
	}
}

func runDd(p *process) {
	texts, numbers := map[string]string{}, map[string]int{"bs": 512, "count": -1, "skip": 0}
	for _, arg := range p.args {
		key, value, ok := strings.Cut(arg, "=")
		_, numeric := numbers[key]
		switch n, valid := parseCount(value); {
		case !ok:
			p.misused(1, "unrecognized operand '"+arg+"'")
			return
		case numeric && (!valid || key == "bs" && n == 0):
			p.fail("invalid number: '%s'", value)
			return
		case numeric:
			numbers[key] = n
		case slices.Contains([]string{"if", "of", "status"}, key):
			texts[key] = value
		default:
			p.gap(key + "=")
		}
	}
	block, want := numbers["bs"], maxDeviceRead
	if numbers["count"] >= 0 {
		want = block * numbers["count"]
	}
	data, err := p.readUpTo(cmp.Or(texts["if"], "-"), want)
	if err != nil {
		p.fail("%s '%s': %v", p.worded("failed to open", "can't open"), texts["if"], err)
		return
	}
	if data = data[min(len(data), block*numbers["skip"]):]; numbers["count"] >= 0 {
		data = data[:min(len(data), want)]
	}
	if err := p.writeFile(cmp.Or(texts["of"], "/dev/stdout"), data); err != nil {
		p.fail("%s '%s': %v", p.worded("failed to open", "can't open"), texts["of"], err)
		return
	}
	size := len(data)
	if size == maxDeviceRead {
		size = want
	}
	if texts["status"] != "none" {
		seconds := 0.000113 + float64(size)/1.1e9
		fmt.Fprintf(p.stderr, "%d+%d records in\n%[1]d+%[2]d records out\n%d bytes copied, %.6g s, %.1f MB/s\n",
			size/block, min(size%block, 1), size, seconds, float64(size)/seconds/1e6)
	}
}

func runHeadTail(p *process) {
	p.args = slices.Clone(p.args)
	for i, arg := range p.args {
		if _, ok := parseCount(strings.TrimPrefix(arg, "-")); ok && arg[0] == '-' && (i == 0 || p.args[i-1] != "-n" && p.args[i-1] != "-c") {
			p.args[i] = "-n" + arg[1:]
		}
	}
	o, ok := p.getopt("n|lines= c|bytes= q|quiet|silent v|verbose f|F|follow")
	if !ok {
		return
	}
	amount, byByte := cmp.Or(o.value("c"), o.value("n"), "10"), o.has("c")
	count, ok := parseCount(strings.TrimLeft(amount, "+-"))
	if !ok {
		p.fail("invalid number of %s: '%s'", map[bool]string{false: "lines", true: "bytes"}[byByte], amount)
		return
	}
	titled, gap := o.has("v") || len(o.operands) > 1 && !o.has("q"), ""
	for _, name := range operandsOr(o.operands, "-") {
		data, err := p.readUpTo(name, max(count, blockSize))
		if err != nil {
			p.fail("%s: %v", p.worded("cannot open '"+name+"' for reading", name), err)
			continue
		}
		if titled {
			p.print(gap, "==> ", name, " <==\n")
			gap = "\n"
		}
		switch head := p.name == "head"; {
		case head && amount[0] == '-':
			data = data[:p.offsetOf(data, count, byByte, true)]
		case head:
			data = data[:p.offsetOf(data, count, byByte, false)]
		case amount[0] == '+':
			data = data[p.offsetOf(data, max(count-1, 0), byByte, false):]
		default:
			data = data[p.offsetOf(data, count, byByte, true):]
		}
		p.stdout.add(data)
	}
}

// offsetOf returns the place that is count lines or bytes from one end of data.
func (p *process) offsetOf(data []byte, count int, byByte, fromEnd bool) (offset int) {
	switch {
	case byByte && fromEnd:
		return max(len(data)-count, 0)
	case byByte:
		return min(count, len(data))
	case fromEnd:
		for offset = len(data); offset > 0 && count > 0; count-- {
			p.Budget.Step(1)
			offset = bytes.LastIndexByte(data[:offset-1], '\n') + 1
		}
		return offset
	}
	for line := range bytes.Lines(data) {
		if p.Budget.Step(1); count == 0 {
			break
		}
		offset, count = offset+len(line), count-1
	}
	return offset
}
