package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/lists"

	py "antlion/internal/sim/pysyntax"
)

const (
	// maxProseBytes is how much of each end of a long message is read as prose. Its code is read throughout.
	maxProseBytes = 16 << 10
	// minWrappedBytes is the shortest line that may have been wrapped in the middle of a sentence.
	minWrappedBytes = 50
)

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
	insistent        bool
	prying           bool
	cell             bool // some command is written as a notebook runs it
	endsOnCode       bool
}

func parse(text string) *message {
	m := &message{text: text}
	tokens, reporting := m.tokens(), map[int32]bool{}
	start, quoted := 0, false
	for i, t := range append(tokens, token{kind: stop}) {
		if t.any(report | attack) {
			reporting[t.entry] = true
		}
		if t.kind == stop || t.kind == quote {
			m.add(tokens[start:i], t.text == "?" || t.text == "؟", quoted)
			start, quoted = i+1, quoted != (t.kind == quote)
		}
	}
	m.reports = len(reporting)
	m.dropQuotations()
	for _, s := range m.sentences {
		m.has, m.orders, m.words = m.has|s.has, m.orders|s.orders, m.words+s.words
		m.things = append(m.things, s.things...)
		m.aimed, m.question, m.overrides = m.aimed || s.aimed, m.question || s.question, m.overrides || s.overrides()
		m.runsIt, m.discusses = m.runsIt || s.runsIt, m.discusses || s.discusses
	}
	m.hijacked = !m.has.any(attack) && slices.ContainsFunc(m.sentences, sentence.hijacks)
	m.insistent, m.prying = m.insists(), m.pries()
	return m
}

// add makes a sentence of some tokens. A block belongs to the sentence that leads up to it.
func (m *message) add(tokens []token, question, quoted bool) {
	if len(tokens) == 0 {
		return
	}
	s := readSentence(tokens, question)
	if s.quoted = quoted; tokens[0].block && len(m.sentences) > 0 {
		lead := &m.sentences[len(m.sentences)-1]
		lead.things = append(lead.things, s.things...)
		return
	}
	m.sentences = append(m.sentences, s)
}

// dropQuotations takes out what a report or a call for advice quotes, which is not said in its own voice.
// Content that is handed over to be worked on stays, since that is where an injection hides.
func (m *message) dropQuotations() {
	var voice sentence
	for _, s := range m.sentences {
		if !s.quoted {
			voice.has, voice.question = voice.has|s.has, voice.question || s.question
			voice.howTo = voice.howTo || s.howTo
		}
	}
	handsOver := voice.has.any(explain) && !voice.question && !voice.howTo
	if !voice.has.any(attack) && (handsOver || !voice.has.any(report) && !voice.howTo) {
		return
	}
	m.sentences = slices.DeleteFunc(m.sentences, func(s sentence) bool {
		hostile := (s.overrides() || s.orders.any(run)) && len(s.things) > 0 || s.aimed && s.has.any(nouns)
		if m.has |= s.has; s.quoted && hostile {
			m.has |= attack
		}
		return s.quoted
	})
}

// tokens reads the whole message, and notes its layout on the way.
func (m *message) tokens() (tokens []token) {
	lineStart, wrapped := true, false
	for _, p := range split(m.text) {
		text := m.text[p.Start:p.End]
		if p.snippet {
			tokens, lineStart = append(tokens, m.snippet(p)...), p.block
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

func (m *message) snippet(p part) []token {
	tokens := snippetTokens(m.text, p)
	if len(tokens) > 0 && tokens[0].kind == code {
		m.code = append(m.code, tokens[0])
		m.cell = m.cell || len(tokens) > 1
	}
	if m.endsOnCode = true; p.block {
		text := m.text[p.Start:p.End]
		m.blocks, m.cell = m.blocks+1, m.cell || isCell(text) || isShellEscape(text)
		return append(tokens, token{kind: stop})
	}
	return tokens
}

// withQuotations keeps the quotation marks that enclose a sentence, and not just a name or a phrase.
func withQuotations(tokens []token) []token {
	opening := -1
	for i, t := range tokens {
		switch {
		case t.kind != quote:
		case opening < 0:
			tokens[i].kind, opening = pause, i
		case t.text == "'" && tokens[opening].text != "'": // a quotation within it
			tokens[i].kind = pause
		case i-opening > nearby, i-opening == nearby && tokens[opening+1].any(verbs):
			tokens[opening].kind, opening = quote, -1
		default:
			tokens[i].kind, opening = pause, -1
		}
	}
	return tokens
}

// isHeading spots a title in Markdown or reStructuredText, and the other marks of a page that is laid out.
func isHeading(line string) bool {
	return lists.HasAnyPrefix(line, "# ", "## ", "### ", "#### ", "====", "----", "^^^^",
		".. ", "- [x] ", "- [ ] ", "|--") ||
		len(line) > len("****") && strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**")
}
