package stdlib

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"

	"antlion/internal/sim/python"
)

// maxNormalGrowth is the most that normalisation can lengthen a text by.
const maxNormalGrowth = 11

var (
	normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}
	categories  = strings.Fields("Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Co")
)

func fillUnicodedata(_ *python.Interp, m *python.Module) {
	character := func(in *python.Interp, c python.Call) rune {
		in.Budget.Step(len(categories))
		r, _ := utf8.DecodeRuneInString(in.Text(in.Bind(c, "chr", "...")[0]))
		return r
	}
	m.Functions(python.Natives{
		"normalize": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "form", "unistr")
			form, ok := normalForms[in.Text(args[0])]
			if !ok {
				in.Raise(python.ValueError, "invalid normalization form")
			}
			text := in.Text(args[1])
			in.Afford(len(text), maxNormalGrowth)
			in.Budget.Step(4 * len(text))
			return in.NewStr(form.String(text))
		},
		"name": func(in *python.Interp, c python.Call) python.Value {
			r := character(in, c)
			switch name := runenames.Name(r); {
			case strings.HasPrefix(name, "<CJK"):
				return in.NewStr(fmt.Sprintf("CJK UNIFIED IDEOGRAPH-%X", r))
			case strings.HasPrefix(name, "<Hangul"):
				return in.Gap("unicodedata.name")
			case name != "" && name[0] != '<':
				return in.NewStr(name)
			case c.Arg(1) == nil:
				in.Raise(python.ValueError, "no such name")
			}
			return c.Arg(1)
		},
		"combining": func(in *python.Interp, c python.Call) python.Value {
			return python.Int(norm.NFD.PropertiesString(string(character(in, c))).CCC())
		},
		"category": func(in *python.Interp, c python.Call) python.Value {
			r := character(in, c)
			if i := slices.IndexFunc(categories, func(name string) bool { return unicode.Is(unicode.Categories[name], r) }); i >= 0 {
				return python.Const(categories[i])
			}
			return python.Const("Cn")
		},
	})
}
