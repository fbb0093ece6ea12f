package stdlib

import (
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

func fillShlex(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"split": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "s", "comments?", "posix?")
			if in.Flag(args[1]) || args[2] != nil && !in.Truth(args[2]) {
				return in.Gap("shlex.split(comments, posix)")
			}
			return in.NewList(shlexSplit(in, in.TextOrMark(args[0]))...)
		},
		"quote": func(in *python.Interp, c python.Call) python.Value {
			return in.NewStr(shlexQuote(in, in.Bind(c, "s")[0]))
		},
		"join": func(in *python.Interp, c python.Call) python.Value {
			quote := func(word python.Value) string { return shlexQuote(in, word) }
			return in.NewStr(strings.Join(lists.MapSeq(in.Each(in.Bind(c, "split_command")[0]), quote), " "))
		},
	})
}

func shlexQuote(in *python.Interp, v python.Value) string {
	word := in.TextOrMark(v)
	in.Budget.Step(len(word))
	if word != "" && strings.Trim(word, base64Alphabet+"_@%=:,.-") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

func shlexSplit(in *python.Interp, text string) (words []python.Value) {
	in.Budget.Step(len(text) / 4)
	var word []byte
	var quote byte
	started := false
	finish := func() {
		if started {
			words = append(words, in.NewStr(string(word)))
		}
		word, started = word[:0], false
	}
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\' && quote != '\'':
			if i++; i == len(text) {
				in.Raise(python.ValueError, "No escaped character")
			}
			if quote != 0 && text[i] != quote && text[i] != b {
				word = append(word, b)
			}
			word, started = append(word, text[i]), true
		case quote != 0 && b == quote:
			quote = 0
		case quote == 0 && (b == '\'' || b == '"'):
			quote, started = b, true
		case quote == 0 && strings.IndexByte(asciiBlanks, b) >= 0:
			finish()
		default:
			word, started = append(word, b), true
		}
	}
	if quote != 0 {
		in.Raise(python.ValueError, "No closing quotation")
	}
	finish()
	return words
}
