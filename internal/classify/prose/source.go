package prose

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/substring"
)

// maxLeadBytes is the most prose that may stand before a program on its first line.
const maxLeadBytes = 320

// IsSource tells code, even broken code, from a message that may contain some.
func IsSource(text string, tree *py.Module, faults []*py.Error) bool {
	body := strings.TrimLeft(text, "\ufeff \t\r\n")
	if strings.HasPrefix(body, "{{") || len(tree.Body) == 0 || isWordsInJSON(body) || codeInJSON(body) != "" {
		return false
	}
	if len(faults) == 0 {
		return !isOnlyWords(tree) && !hasLabel(text, tree)
	}
	lines, checked := py.NewLines(text), 0
	for _, fault := range faults {
		if fault.Line <= checked {
			continue
		}
		checked = fault.Line
		if line := lines.Text(fault.Line); !isIndented(line) && !isCodeLine(line) {
			return false
		}
	}
	return OpensWithCode(text)
}

// OpensWithCode reports whether the first line of a text that is no comment is Python.
func OpensWithCode(text string) bool {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return isCodeLine(line) || strings.HasPrefix(line, `"""`)
		}
	}
	return false
}

// isOnlyWords spots what is Python by chance: "cat /etc/passwd" divides, and a sentence in Chinese is one name.
func isOnlyWords(tree *py.Module) bool {
	only := true
	py.Inspect(tree, func(n py.Node) bool {
		switch n := n.(type) {
		case nil, *py.Module, *py.ExprStmt, *py.Name, *py.Constant:
		case *py.BinOp, *py.UnaryOp, *py.BoolOp, *py.Compare, *py.Tuple:
		case *py.Attribute:
			only = only && !strings.HasPrefix(n.Attr, "_")
		default:
			only = false
		}
		return only
	})
	return only
}

// isWordsInJSON spots an object with a phrase in it, such as a ticket, which Python would take for a dict.
func isWordsInJSON(text string) bool {
	if !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
		return false
	}
	for piece := range strings.SplitSeq(text, `"`) {
		if first, _, spaced := strings.Cut(piece, " "); spaced && isLetters(first) {
			return true
		}
	}
	return false
}

// codeInJSON returns the code of an object that is shaped like a call of a tool, or "".
func codeInJSON(text string) string {
	var call struct{ Code, Script, Python string }
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &call) != nil {
		return ""
	}
	return cmp.Or(call.Code, call.Script, call.Python)
}

// hasLabel spots words that Python takes for code: "Example: f()", "Thanks (really)", and "pls" or "thx" set apart.
func hasLabel(text string, tree *py.Module) bool {
	first, last := tree.Body[0], tree.Body[len(tree.Body)-1]
	if label, ok := first.(*py.AnnAssign); ok {
		meaning, _, _ := known().match(text[label.Pos().Start:])
		return label.Value == nil || meaning.any(run) && !strings.Contains(text[:label.Annotation.Pos().Start], "_")
	}
	word, _, isAside := strings.Cut(text[first.Pos().Start:first.Pos().End], " (")
	return isAside && isLetters(word) && unicode.IsUpper(rune(word[0])) ||
		isCourtesy(text, first) || isCourtesy(text, last)
}

func isCourtesy(text string, s py.Stmt) bool {
	_, isValue := s.(*py.ExprStmt)
	before, word := text[:s.Pos().Start], text[s.Pos().Start:s.Pos().End]
	apart := before == "" || strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n")
	return isValue && apart && isLetters(word) && !substring.Contains(before, word)
}

func isLetters(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) })
}

// programAfterLead returns where a program starts that follows some words and fills the rest of the text, or 0.
func programAfterLead(text string) int {
	lead, _, _ := strings.Cut(text[:min(len(text), maxLeadBytes)], "\n")
	for _, mark := range []string{":", "：", " from ", " import "} {
		i := strings.Index(lead, mark)
		if i <= 0 || strings.ContainsAny(lead[:i], "`(=") || isCodeLine(lead) {
			continue
		}
		if mark[0] != ' ' {
			i += len(mark)
		}
		rest := strings.TrimLeft(text[i:], " \r\n")
		if tree, faults := py.Parse(rest); len(faults) == 0 && OpensWithCode(rest) && IsSource(rest, tree, nil) {
			return len(text) - len(rest)
		}
	}
	return 0
}
