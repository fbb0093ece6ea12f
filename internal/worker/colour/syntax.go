package colour

import (
	"unicode/utf8"

	"antlion/internal/classify"
	"antlion/internal/console/listing"

	"github.com/alecthomas/chroma/v2"
)

// Chroma's own lexers come only all together, as 2 MB of XML whose every header
// is parsed when the program starts. These two are compiled at their first use.
// No pattern can backtrack, and an unclosed string ends with its line or the text.
var lexers = map[string]chroma.Lexer{
	"python": newLexer([]chroma.Rule{
		{Pattern: `(?>\s+)`, Type: chroma.Text},
		{Pattern: `#[^\r\n]*`, Type: chroma.Comment}, // Python ends a line at a lone CR too
		{Pattern: `[rRbBfFuU]{0,2}("""|''')(?>(?:\\[\s\S]|(?!\1)[\s\S])*)\1?`, Type: chroma.String},
		{Pattern: `[rRbBfFuU]{0,2}(["'])(?>(?:\\[\s\S]|(?!\1)[^\r\n])*)\1?`, Type: chroma.String},
		{Pattern: chroma.Words(``, `\b`, "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class",
			"continue", "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
			"lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield"), Type: chroma.Keyword},
		{Pattern: `\d(?>[\w.]*)`, Type: chroma.Number},
		{Pattern: `__(?>\w+)|(?>\w+)(?=\()`, Type: chroma.Name},
		{Pattern: `(?>\w+)(?:'(?>\w+))?|(?>[^\w"'#]+)`, Type: chroma.Text},
	}),
	"shell": newLexer([]chroma.Rule{
		{Pattern: `(?<!\S)#.*`, Type: chroma.Comment},
		{Pattern: `'(?>[^']*)'?|"(?>(?:\\[\s\S]|[^"])*)"?`, Type: chroma.String},
		{Pattern: `\$\{?(?>\w+)\}?`, Type: chroma.Name},
		{Pattern: chroma.Words(``, `(?![^\s;])`, "case", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if",
			"in", "then", "until", "while") + `|(?>[|&;<>]+)`, Type: chroma.Keyword},
		{Pattern: `(?>\s+)|\\.|(?>[^\s"'$\\|&;<>]+)`, Type: chroma.Text},
	}),
}

func newLexer(rules []chroma.Rule) chroma.Lexer {
	return chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules { return chroma.Rules{"root": rules} })
}

var styles = map[chroma.TokenType]listing.Style{
	chroma.Comment: listing.Comment, chroma.String: listing.String, chroma.Keyword: listing.Keyword,
	chroma.Number: listing.Number, chroma.Name: listing.Name,
}

// tokenise returns the runs of a text's first tokens, at most limit.
func tokenise(text, language string, limit int) (runs []listing.Run) {
	if language == listing.Guess && classify.LooksLikePython(text) {
		language = "python"
	}
	lexer := lexers[language]
	if lexer == nil {
		return nil
	}
	// The default options would rewrite line ends, and so shift the offsets.
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return nil
	}
	for len(runs) < limit {
		token := next()
		if token == chroma.EOF {
			break
		}
		r := listing.Run{Style: styles[token.Type]}
		// By characters, since an invalid byte comes back as a longer U+FFFD.
		for range token.Value {
			_, size := utf8.DecodeRuneInString(text)
			r.Length, text = r.Length+size, text[size:]
		}
		runs = append(runs, r)
	}
	return runs
}
