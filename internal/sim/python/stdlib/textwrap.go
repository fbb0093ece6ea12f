package stdlib

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/sim/python"
)

func fillTextwrap(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"dedent": dedentText, "indent": indentText, "wrap": wrapText, "shorten": shortenText,
		"fill": func(in *python.Interp, c python.Call) python.Value {
			return in.CallMethod(python.Const("\n"), "join", in.Known(wrapText(in, c)))
		},
	})
}

func dedentText(in *python.Interp, c python.Call) python.Value {
	text := in.Text(in.Bind(c, "text")[0])
	in.Budget.Step(len(text) / 2)
	margin, found := "", false
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && rest != "\n" {
			if !found {
				margin, found = line[:len(line)-len(rest)], true
			}
			common := 0
			for common < len(margin) && line[common] == margin[common] {
				common++
			}
			margin = margin[:common]
		}
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if rest := strings.TrimLeft(line, " \t"); rest == "" || rest == "\n" {
			out.WriteString(rest)
		} else {
			out.WriteString(line[len(margin):])
		}
	}
	return in.NewStr(out.String())
}

func indentText(in *python.Interp, c python.Call) python.Value {
	args, parts := in.Bind(c, "text", "prefix", "predicate?"), []python.Value{}
	for line := range in.Each(in.CallMethod(args[0], "splitlines", python.Bool(true))) {
		if python.Given(args[2]) && in.Truth(in.Call(args[2], line)) || !python.Given(args[2]) && strings.TrimSpace(in.Text(line)) != "" {
			parts = append(parts, args[1])
		}
		parts = append(parts, line)
		in.Afford(len(parts), python.SlotSize)
	}
	return in.CallMethod(python.Const(""), "join", in.NewList(parts...))
}

// chunksOf cuts text into runs of spaces and words, and words after a hyphen between letters.
func chunksOf(in *python.Interp, text string) (chunks [][]rune) {
	in.Budget.Step(2 * len(text))
	in.Afford(len(text), python.SlotSize)
	runes, start := []rune(text), 0
	letter := func(i int) bool { return i >= 0 && i < len(runes) && unicode.IsLetter(runes[i]) }
	for i, r := range runes {
		if r >= '\t' && r <= '\r' {
			runes[i] = ' '
		}
		if i > 0 && ((runes[i] == ' ') != (runes[i-1] == ' ') || runes[i-1] == '-' && letter(i-3) && letter(i-2) && letter(i) && letter(i+1)) {
			chunks, start = append(chunks, runes[start:i]), i
		}
	}
	if start < len(runes) {
		chunks = append(chunks, runes[start:])
	}
	return chunks
}

// takeLine returns what fits in width, cutting a word only if no line could hold it.
func takeLine(chunks [][]rune, width int) (line string, rest [][]rune) {
	var taken []rune
	for len(chunks) > 0 && len(taken)+len(chunks[0]) <= width {
		taken, chunks = append(taken, chunks[0]...), chunks[1:]
	}
	if len(chunks) > 0 && len(chunks[0]) > width {
		room := width - len(taken)
		taken, chunks[0] = append(taken, chunks[0][:room]...), chunks[0][room:]
	}
	return strings.TrimRight(string(taken), " "), chunks
}

func wrapText(in *python.Interp, c python.Call) python.Value {
	for _, k := range c.Kwargs {
		if k.Name != "text" && k.Name != "width" && !strings.HasSuffix(k.Name, "_indent") {
			return in.Gap("textwrap.wrap(" + k.Name + ")")
		}
	}
	args, lines := in.Bind(c, "text", "width?", "initial_indent?", "subsequent_indent?"), []python.Value{}
	width := in.IntOr(args[1], 70)
	if width <= 0 {
		in.Raise(python.ValueError, "invalid width %d (must be > 0)", width)
	}
	for chunks := chunksOf(in, in.Text(in.CallMethod(args[0], "expandtabs"))); len(chunks) > 0; {
		if len(lines) > 0 && chunks[0][0] == ' ' {
			chunks = chunks[1:]
		}
		indent := in.Text(cmp.Or[python.Value](args[2+min(len(lines), 1)], python.Const("")))
		in.Budget.Step(1 + len(indent)/8)
		var line string
		if line, chunks = takeLine(chunks, max(1, width-utf8.RuneCountInString(indent))); line != "" {
			lines = append(lines, in.NewStr(indent+line))
		}
	}
	return in.NewList(lines...)
}

func shortenText(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "text", "width", "placeholder?")
	text := in.Text(in.CallMethod(python.Const(" "), "join", in.CallMethod(args[0], "split")))
	width, mark := in.Int(args[1]), in.Text(cmp.Or[python.Value](args[2], python.Const(" [...]")))
	if utf8.RuneCountInString(strings.TrimLeft(mark, " ")) > width {
		in.Raise(python.ValueError, "placeholder too large for max width")
	}
	if utf8.RuneCountInString(text) <= width {
		return in.NewStr(text)
	}
	var kept []rune
	room := width - utf8.RuneCountInString(mark)
	for _, chunk := range chunksOf(in, text) {
		if len(kept)+len(chunk) > room {
			break
		}
		kept = append(kept, chunk...)
	}
	return in.NewStr(strings.TrimLeft(strings.TrimRight(string(kept), " ")+mark, " "))
}
