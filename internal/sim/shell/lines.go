package shell

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/lists"
)

// inputLines returns the lines of all the named files, or of standard input.
func (p *process) inputLines(names []string) (lines []string) {
	p.eachInput(names, func(_ string, data []byte) { lines = append(lines, p.splitLines(data)...) })
	return lines
}

func isBlankByte(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func runWc(p *process) {
	o, _ := p.getopt("l|lines w|words c|bytes|m|chars")
	var columns []int
	for i, flag := range []string{"l", "w", "c"} {
		if o.has(flag) || len(o.given) == 0 {
			columns = append(columns, i)
		}
	}
	type row struct {
		name   string
		counts [3]int
	}
	var rows []row
	total := row{name: " total"}
	p.eachInput(o.operands, func(name string, data []byte) {
		p.Budget.Step(len(data) / 16)
		r := row{" " + name, [3]int{bytes.Count(data, []byte{'\n'}), 0, len(data)}}
		for i, c := range data {
			if !isBlankByte(c) && (i == 0 || isBlankByte(data[i-1])) {
				r.counts[1]++
			}
		}
		for i, n := range r.counts {
			total.counts[i] += n
		}
		rows = append(rows, r)
	})
	width := len(strconv.Itoa(total.counts[2]))
	switch {
	case len(columns) == 1 && len(o.operands) < 2:
		width = 1
	case p.Host.BusyBox:
		width = 9
	case len(o.operands) == 0:
		width = 7
	}
	if len(o.operands) == 0 {
		rows[0].name = ""
	} else if len(o.operands) > 1 {
		rows = append(rows, total)
	}
	for _, r := range rows {
		cells := lists.Map(columns, func(column int) string { return fmt.Sprintf("%*d", width, r.counts[column]) })
		p.print(strings.Join(cells, " "), r.name, "\n")
	}
}

// leadingNumber reads the decimal number that text starts with, and returns what follows.
func leadingNumber(text string) (value float64, rest string) {
	const maxDigits = 40
	text = strings.TrimLeft(text, " \t")
	end := 0
	for dotted := false; end < min(len(text), maxDigits); end++ {
		if c := text[end]; c == '.' && !dotted {
			dotted = true
		} else if (c < '0' || c > '9') && (end > 0 || c != '-' && c != '+') {
			break
		}
	}
	value, err := strconv.ParseFloat(text[:end], 64)
	if err != nil {
		return 0, text
	}
	return value, text[end:]
}

// sortKey returns the fields of line that a -k option names.
func (p *process) sortKey(line, key, separator string) string {
	if p.Budget.Step(4 + len(line)/2); key == "" {
		return line
	}
	fields := strings.Fields(line)
	if separator != "" {
		fields = strings.Split(line, separator)
	}
	first, rest := leadingNumber(key)
	_, rest, _ = strings.Cut(rest, ",")
	if last, _ := leadingNumber(rest); last >= 1 && last < float64(len(fields)) {
		fields = fields[:int(last)]
	}
	return strings.Join(fields[int(max(0, min(first-1, float64(len(fields))))):], " ")
}

func runSort(p *process) {
	o, ok := p.getopt("n|numeric-sort|g h|human-numeric-sort r|reverse u|unique f|ignore-case k|key= t|field-separator= o|output=")
	if !ok {
		return
	}
	type item struct {
		line, key string
		number    float64
	}
	key, separator, fold, unique, units := p.lookup(o.value("k")), o.value("t"), o.has("f"), o.has("u"), o.has("h")
	if len(separator) > 1 {
		p.failWith(2, "%s", p.worded("multi-character tab '"+separator+"'", "bad -t parameter"))
		return
	}
	numeric, direction := o.has("n", "h") || strings.Contains(key, "n"), 1
	if o.has("r") || strings.Contains(key, "r") {
		direction = -1
	}
	var items []item
	for _, line := range p.inputLines(o.operands) {
		p.Budget.Alloc(3*lineSize + len(line) + len(key))
		it := item{line: line, key: p.sortKey(line, key, separator)}
		if numeric {
			number, rest := leadingNumber(it.key)
			if units && rest != "" {
				number *= float64(max(1, countUnits[rest[:1]]))
			}
			it.key, it.number = "", number
		} else if fold {
			it.key = strings.ToUpper(it.key)
		}
		items = append(items, it)
	}
	order := func(a, b item) int {
		p.Budget.Step(2 + min(len(a.line), len(b.line))/32)
		byKey := cmp.Or(cmp.Compare(a.number, b.number), strings.Compare(a.key, b.key))
		if byKey == 0 && !unique {
			byKey = strings.Compare(a.line, b.line)
		}
		return direction * byKey
	}
	slices.SortStableFunc(items, order)
	out := &output{budget: p.Budget}
	for i, it := range items {
		if !unique || i == 0 || order(items[i-1], it) != 0 {
			out.WriteString(it.line + "\n")
		}
	}
	if err := p.writeFile(cmp.Or(o.value("o"), "/dev/stdout"), out.data); err != nil {
		p.failWith(2, "open failed: %s: %v", o.value("o"), err)
	}
}

func runUniq(p *process) {
	o, _ := p.getopt("c|count d|repeated u|unique i|ignore-case")
	counted, repeated, single, fold := o.has("c"), o.has("d"), o.has("u"), o.has("i")
	for lines := p.inputLines(o.operands[:min(1, len(o.operands))]); len(lines) > 0; {
		n := 1
		for n < len(lines) && (lines[n] == lines[0] || fold && strings.EqualFold(lines[n], lines[0])) {
			n++
		}
		if n == 1 && !repeated || n > 1 && !single {
			if counted {
				p.printf("%7d ", n)
			}
			p.println(lines[0])
		}
		lines = lines[n:]
	}
}

func runRev(p *process) {
	o, _ := p.getopt("")
	p.eachInput(o.operands, func(_ string, data []byte) {
		for line := range bytes.Lines(data) {
			p.Budget.Step(1 + len(line)/16)
			line = slices.Clone(line)
			slices.Reverse(bytes.TrimSuffix(line, []byte{'\n'}))
			p.stdout.add(line)
		}
	})
}

func runTac(p *process) {
	o, _ := p.getopt("")
	p.eachInput(o.operands, func(_ string, data []byte) {
		for len(data) > 0 {
			start := p.offsetOf(data, 1, false, true)
			p.stdout.add(data[start:])
			data = data[:start]
		}
	})
}

func runStrings(p *process) {
	o, _ := p.getopt("a|all n|bytes=")
	least, _ := parseCount(cmp.Or(o.value("n"), "4"))
	p.eachInput(o.operands, func(_ string, data []byte) {
		p.Budget.Step(len(data) / 4)
		for text := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
			if len(text) >= least {
				p.println(string(text))
			}
		}
	})
}
