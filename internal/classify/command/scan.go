package command

import "strings"

// scan reads text that does not parse or is too costly to follow, in one pass.
// It cuts at operators, ignores quotes and knows no variables.
func (r *reader) scan(source string) {
	r.Partial = true
	// What padding has used up must not blind the scan. Only the outermost scan is topped up.
	if r.depth == 1 {
		r.bytes = max(r.bytes, maxBytes/4)
	}
	seen := map[[2]string]text{}
	var stdin text
	for source != "" && r.scans > 0 {
		end := commandEnd(source)
		key := [2]string{strings.TrimSpace(source[:end]), stdin.s}
		out, repeated := seen[key]
		if !repeated && key[0] != "" && r.spend(&r.scans, 1) {
			out = r.scanCommand(key[0], stdin)
			seen[key] = out
		}
		if stdin = (text{}); strings.HasPrefix(source[end:], "|") && r.spend(&r.bytes, len(out.s)) {
			stdin = out
		}
		source = source[min(end+1, len(source)):]
	}
}

func commandEnd(s string) int {
	for i := range len(s) {
		switch s[i] {
		case ';', '|', '\n', '(', ')', '`':
			return i
		case '&':
			// Not the ampersand of a redirection or of a URL's query.
			if i == 0 || i+1 == len(s) || s[i-1] != '>' && s[i-1] != '<' && !isWordByte(s[i+1]) {
				return i
			}
		}
	}
	return len(s)
}

var (
	scanCleaner = strings.NewReplacer(`"`, "", `'`, "", "${IFS}", " ", "$IFS", " ", "$", markerOpen, ">&", " > ", ">>", " > ", ">", " > ", "<", " < ")
	keywords    = setOf("if then else elif while until do ! { time")
)

func (r *reader) scanCommand(command string, stdin text) text {
	var words, sinks []string
	previous := ""
	for word := range strings.FieldsSeq(scanCleaner.Replace(command)) {
		if !isKnown(word) {
			word += markerClose
		}
		switch {
		case word == ">" || word == "<":
		case previous == ">":
			sinks = append(sinks, word)
		case previous == "<":
			stdin = r.readFile(word)
		case len(words) == 0 && (keywords[word] || strings.Contains(word, "=")):
		case len(words) == 1 && word == "-c" && shells[words[0][strings.LastIndexByte(words[0], '/')+1:]]:
			words = nil
		case len(words) < maxWords:
			words = append(words, word)
		}
		previous = word
	}
	out := r.run(call{stdin: stdin}.with(words))
	for _, name := range sinks {
		if len(name) > 1 {
			r.writeFile(name, out, false)
		}
	}
	return out
}
