package stdlib

import (
	"html"
	"strings"

	"antlion/internal/sim/python"
)

var (
	htmlTextEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	htmlQuoteEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;")
)

func fillHTML(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"escape": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "s", "quote?")
			if args[1] == nil || in.Truth(args[1]) {
				return replaced(in, htmlQuoteEscaper, in.Text(args[0]))
			}
			return replaced(in, htmlTextEscaper, in.Text(args[0]))
		},
		"unescape": func(in *python.Interp, c python.Call) python.Value {
			text := in.Text(in.Bind(c, "s")[0])
			in.Budget.Step(len(text))
			plain := html.UnescapeString(text)
			if plain != text {
				in.Decoded("html")
			}
			return in.NewStr(plain)
		},
	})
}
