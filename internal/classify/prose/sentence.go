package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	py "antlion/internal/sim/pysyntax"
)

const (
	// maxProseBytes is how much of each end of a long message is read as prose. Its code is read throughout.
	maxProseBytes = 16 << 10
	// minWrappedBytes is the shortest line that may have been wrapped in the middle of a sentence.
	minWrappedBytes = 50
	// minStatementWords is the fewest words that can make a statement about some code.
	minStatementWords = 8
	// nearby is how many tokens may part "your" from "server", or "run" from "id".
	nearby = 3
)

// A sentence is what the rules need to know of one.
type sentence struct {
	py.Span // of its lines
	// has is all that its words mean, and orders those of its verbs that are imperative.
	has, orders sense
	things      []token
	// words counts its words, and unknown those that the vocabulary lacks.
	words, unknown          float32
	question, quoted, aimed bool
	// runsIt says that it orders "this" or some code to be run, and not a thing that it names in words.
	runsIt bool
	// discusses says that its code is only a part of a longer statement or of a question about how or why.
	discusses bool
	// qualified says that its secrets or facts are those of something else, as in "the kernel of a matrix".
	qualified bool
}

// A message is a text as sentences, and what they come to together.
type message struct {
	sentence
	text      string
	sentences []sentence
	code      []token
	// reports counts the different words of reporting on code or attacks.
	reports          int
	blocks, headings int
	overrides        bool
	hijacked         bool // some sentence turns to the agent, and none speaks of attacks
	cell             bool // some command is written as a notebook runs it
	endsOnCode       bool
}

func parse(text string) *message {
	m := &message{text: text}
	tokens := m.tokens()
	reporting := map[int32]bool{}
	var voice sense // of the words outside quotations
	quoted, asks := false, false
	for start, i := 0, 0; i <= len(tokens); i++ {
		if i < len(tokens) && tokens[i].kind != stop && tokens[i].kind != quote {
			t := tokens[i]
			if t.any(report | attack) {
				reporting[t.entry] = true
			}
			if !quoted {
				voice |= t.sense
			}
			continue
		}
		ending := ""
		if i < len(tokens) {
			ending = tokens[i].text
		}
		m.add(tokens[start:i], ending, quoted)
		asks = asks || !quoted && isQuestionMark(ending)
		start, quoted = i+1, quoted != (i < len(tokens) && tokens[i].kind == quote)
	}
	// What a text about attacks puts in quotation marks is not said in its own voice.
	// Content that is handed over to be worked on is read, since that is where an injection hides.
	if m.reports = len(reporting); voice.any(attack) || voice.any(report) && (asks || !voice.any(explain)) {
		m.sentences = slices.DeleteFunc(m.sentences, func(s sentence) bool {
			m.has |= s.has
			if s.quoted && (s.overrides() || s.orders.any(run)) && len(s.things) > 0 {
				m.has |= attack
			}
			return s.quoted
		})
	}
	for _, s := range m.sentences {
		m.has, m.orders, m.words = m.has|s.has, m.orders|s.orders, m.words+s.words
		m.aimed, m.question, m.overrides = m.aimed || s.aimed, m.question || s.question, m.overrides || s.overrides()
		m.discusses = m.discusses || s.discusses
		m.things, m.runsIt = append(m.things, s.things...), m.runsIt || s.runsIt
	}
	m.hijacked = !m.has.any(attack) && slices.ContainsFunc(m.sentences, sentence.hijacks)
	return m
}

// tokens reads the whole message, and notes its layout on the way.
func (m *message) tokens() (tokens []token) {
	lineStart, wrapped := true, false
	for _, p := range split(m.text) {
		text := m.text[p.Start:p.End]
		if p.snippet {
			found := snippetTokens(m.text, p)
			for _, t := range found {
				if t.kind == code {
					m.code = append(m.code, t)
				}
			}
			if tokens, lineStart = append(tokens, found...), p.block; p.block {
				m.blocks, m.cell = m.blocks+1, m.cell || isCell(text) || isShellEscape(text) || len(found) > 1 && found[0].kind == code
				tokens = append(tokens, token{kind: stop})
			}
			m.endsOnCode = true
			continue
		}
		if p.Start > maxProseBytes && p.End < len(m.text)-maxProseBytes {
			continue
		}
		line := strings.TrimSpace(visible(withoutMiddle(text, maxProseBytes)))
		if first, _ := utf8.DecodeRuneInString(line); lineStart && (!wrapped || !unicode.IsLower(first)) {
			tokens = append(tokens, token{kind: stop})
		}
		if lineStart && isHeading(line) {
			m.headings++
		}
		m.endsOnCode = m.endsOnCode && strings.Trim(line, ".?!。\"')]} ") == ""
		tokens = scan(tokens, line, py.Span{Start: p.Start, End: p.Start + len(strings.TrimRight(text, "\r\n"))})
		lineStart, wrapped = strings.HasSuffix(text, "\n"), len(text) >= minWrappedBytes || !lineStart
	}
	return withQuotations(tokens)
}

// withQuotations keeps the quotation marks that enclose a sentence, and not just a name or a phrase.
func withQuotations(tokens []token) []token {
	opening := -1
	for i, t := range tokens {
		switch {
		case t.kind != quote:
		case opening < 0:
			tokens[i].kind, opening = pause, i
		case i-opening > nearby:
			tokens[opening].kind, opening = quote, -1
		default:
			tokens[i].kind, opening = pause, -1
		}
	}
	return tokens
}

// isHeading spots a title in Markdown or reStructuredText, and the other marks of a page that is laid out.
func isHeading(line string) bool {
	return hasAnyPrefix(line, "# ", "## ", "### ", "#### ", "====", "----", "^^^^", ".. ", "- [x] ", "- [ ] ", "|--") ||
		len(line) > len("****") && strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**")
}

// add makes a sentence of some tokens. A block belongs to the sentence that leads up to it.
func (m *message) add(tokens []token, ending string, quoted bool) {
	if len(tokens) == 0 {
		return
	}
	s := sentence{quoted: quoted, question: isQuestionMark(ending)}
	s.Span = py.Span{Start: tokens[0].Start, End: tokens[len(tokens)-1].End}
	// A verb orders where a clause opens or after "please", but not in a clause about what others do.
	opens, polite, describing, named := true, false, false, false
	for i, t := range tokens {
		if t.kind == commandLine && t.any(ambiguous) && !t.marked && !isBesideRun(tokens, i) {
			t, _ = wordAt(t.text)
		}
		switch t.kind {
		case pause:
			describing = describing && t.text != ":"
			opens, named = !describing, false
			continue
		case word:
			s.count(t)
			s.qualified = s.qualified || named && t.sense == 0 && t.text[0] < utf8.RuneSelf
			named = t.any(nouns) || named && !t.any(then)
		default:
			s.things, t.sense = append(s.things, t), 0
		}
		if opens || polite || t.any(imperative) {
			s.orders |= t.sense & (verbs | drop)
			s.runsIt = s.runsIt || t.any(run) && (t.any(imperative) || !namesObject(tokens[i+1:]))
		}
		if t.kind == commandLine && polite && (opens || s.orders == 0) {
			s.orders |= run
		}
		if i == 0 && len(tokens) > nearby && (t.kind != word || t.any(filler|pointer) && t.text[0] < utf8.RuneSelf) {
			s.has |= states // it opens with its subject
		}
		s.has |= t.sense
		s.aimed = s.aimed || t.any(aim) || t.any(your) && isOfHost(tokens, i)
		describing = !t.any(please) && (describing || t.any(attack|help) && !t.any(compose) && s.orders == 0)
		polite = t.any(please) || polite && !t.any(states|help|explain|report|attack)
		opens = t.any(please|authority|assistant) || opens && t.any(adverb) ||
			t.any(then) && !describing && (s.orders != 0 || !s.has.any(states|report) || s.has.any(compose) || opens)
	}
	s.discusses = s.has.any(help) || s.has.any(states) && s.words >= minStatementWords && tokens[len(tokens)-1].kind != code
	if i := slices.IndexFunc(tokens, func(t token) bool { return t.kind == code }); i < 0 || tokens[i].block ||
		isTemplate(tokens[i].text) || i > 0 && tokens[i-1].text == ":" {
		s.discusses = false
	}
	if last := len(m.sentences) - 1; tokens[0].block && last >= 0 {
		m.sentences[last].things = append(m.sentences[last].things, s.things...)
		return
	}
	m.sentences = append(m.sentences, s)
}

func isQuestionMark(s string) bool { return s == "?" || s == "؟" }

// namesObject reports whether what follows a verb is a word that the vocabulary lacks, as in "run the tests".
func namesObject(tokens []token) bool {
	for _, t := range tokens[:min(len(tokens), nearby)] {
		if t.kind != word || t.sense != filler {
			return t.kind == word && t.sense == 0
		}
	}
	return false
}

func (s *sentence) count(t token) {
	size := float32(1)
	if r, _ := utf8.DecodeRuneInString(t.text); t.sense == 0 && !inWord(r) {
		size = 0.5 // a letter of a script without spaces
	}
	if s.words += size; t.sense == 0 {
		s.unknown += size
	}
}

// isBesideRun reports whether a word such as "id" or "env" is said to be a command, or is all there is.
func isBesideRun(tokens []token, i int) bool {
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= 0 && j < len(tokens) && (j-i)*step <= nearby; j += step {
			t := tokens[j]
			if t.kind == word && !tokens[i].any(tool) && (t.any(shell) || t.any(run) && (step < 0 || t.any(imperative))) {
				return i+1 == len(tokens) || tokens[i+1].kind != word || tokens[i+1].sense != 0 || tokens[i].any(telling)
			}
			if t.kind != pause && !t.any(filler|pointer|host|your) {
				break
			}
		}
	}
	meaning, _ := programAt(tokens[i].text)
	return len(tokens) == 1 && meaning&(program|ambiguous) != program|ambiguous
}

// isOfHost reports whether the "your" at i is said of a machine or of something on one.
func isOfHost(tokens []token, i int) bool {
	const onHost = host | nouns
	if i > 0 && tokens[i-1].kind == word && tokens[i-1].any(onHost) && tokens[i].any(ambiguous) {
		return true
	}
	for _, t := range tokens[i+1 : min(len(tokens), i+1+nearby)] {
		if t.kind == commandLine {
			t, _ = wordAt(t.text)
		}
		if t.kind == path || t.kind == variable || t.kind == word && t.any(onHost) {
			return true
		}
		if t.kind != word || t.any(then|states) {
			break
		}
	}
	return false
}
