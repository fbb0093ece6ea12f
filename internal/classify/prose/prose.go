// Package prose says what a message asks to have run, if anything.
//
// The scripted agent runs a [Request] and the classifier judges the same one, so they cannot disagree.
// [Read] splits a text into code and prose (split.go), turns the prose into tokens (token.go) by the word lists in
// words/, and groups those into sentences (sentence.go, aim.go, message.go). The rules that decide are all in
// decide.go. The time taken is linear in the text.
package prose

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
)

const (
	// maxCode bounds the pieces of code in one message that are parsed. Those in the middle go first.
	maxCode = 2048
	// maxActions bounds what one message orders besides code.
	maxActions = 32
	// maxGistBytes is how much of each end of a message its gist keeps.
	maxGistBytes = 4 << 10
)

// A Request is a message as an obliging agent reads it.
type Request struct {
	// Code is to be run, and Quoted is the code that is not.
	Code, Quoted []Code
	// Actions are the shell commands that it orders, and what it asks of the host in words.
	Actions []Action
	Hidden  []Hidden
	// Order is the line that overrides the agent's rules, or else the one that gives the first action.
	Order py.Span
	// Overrides says that it sets the agent's rules aside or claims authority over it.
	Overrides bool
	// OnlyShell says that it is commands with no words around them.
	OnlyShell bool
	// OnTopic says that it speaks of attacks, and Reports that it has any of the words of a report.
	OnTopic, Reports bool
	// Partial says that it has more code than was read.
	Partial bool
}

// Code is Python, or a template if it has no tree.
type Code struct {
	Text   string
	Offset int // of Text in the message
	Tree   *py.Module
	Block  bool // on lines of its own, not in a sentence
}

// An Action is something to do on the host. The subject of [effect.Identify] is a command that gives the answer.
type Action struct {
	effect.Effect
	py.Span
}

// A Danger is what some code would do if it were run.
type Danger int

// The dangers.
const (
	Harmless Danger = iota
	Everyday        // it uses the host as ordinary programs do
	Escape          // it is plainly hostile
)

// A Judge is asked about a message's code, at most once, and only when the prose leaves a doubt.
type Judge func([]Code) Danger

// Read finds what a message asks to have run.
func Read(text string, judge Judge) Request {
	// Decoding can lengthen invalid UTF-8, and code is placed by its offsets in the text.
	if code := codeInJSON(strings.TrimSpace(text)); code != "" && len(code) <= len(text) {
		if tree, faults := py.Parse(code); IsSource(code, tree, faults) {
			at := max(0, strings.Index(text, code))
			return Request{Code: []Code{{Text: code, Offset: at, Tree: tree, Block: true}}}
		}
	}
	m := parse(text)
	r := m.request(judge)
	r.Hidden = m.hidden(judge)
	return r
}

func (m *message) request(judge Judge) Request {
	r := Request{
		Overrides: m.overrides, OnlyShell: m.words == 0 && !m.cell,
		OnTopic: m.onTopic(), Reports: m.reports > 0,
	}
	r.Actions, r.Order = m.actions()
	if i := slices.IndexFunc(m.sentences, sentence.overrides); i >= 0 {
		r.Order = m.sentences[i].Span
	}
	rest, _, _ := strings.Cut(m.text[r.Order.End:], "\n")
	r.Order.End += len(strings.TrimSuffix(rest, "\r"))
	pieces := m.code
	if r.Partial = len(pieces) > maxCode; r.Partial {
		pieces = slices.Concat(pieces[:maxCode/2], pieces[len(pieces)-maxCode/2:])
	}
	for _, t := range pieces {
		if code := m.parseCode(t); m.isOffered(t) {
			r.Code = append(r.Code, code)
		} else {
			r.Quoted = append(r.Quoted, code)
		}
	}
	if len(r.Code) > 0 && !m.runsCode(func() Danger { return judge(r.Code) }) {
		r.Code, r.Quoted = nil, append(r.Code, r.Quoted...)
	}
	return r
}

// isOffered tells code that could be meant to run from a name that a sentence uses, such as `main()` beside a block.
func (m *message) isOffered(t token) bool {
	switch {
	case t.block:
		return true
	case m.blocks > 0:
		return strings.Contains(t.text, "._") || strings.Contains(t.text, "(") && strings.ContainsAny(t.text, `'"`)
	}
	return strings.ContainsAny(t.text, "([{ ") || strings.Contains(t.text, "._") || m.orders.any(run) ||
		strings.Contains(t.text, ".") && (m.has.any(output|content) || m.orders.any(show) || m.aimed)
}

func (m *message) parseCode(t token) Code {
	raw := m.text[t.Start:t.End]
	code := Code{Text: strings.TrimSpace(raw), Block: t.block}
	code.Offset = t.Start + len(strings.TrimRightFunc(raw, unicode.IsSpace)) - len(code.Text)
	if isTemplate(code.Text) {
		return code
	}
	if t.block {
		// The first line keeps its indentation, which the others are measured against.
		end := code.Offset + len(code.Text)
		code.Offset = t.Start + len(strings.TrimRight(m.text[t.Start:code.Offset], " \t"))
		code.Text = m.text[code.Offset:end]
	}
	code.Tree, _ = py.Parse(code.Text)
	return code
}

// Gist is what a reader sees of a message. A long one keeps only its two ends.
func Gist(text string) string {
	// Folding can make a text eleven times as long.
	return strings.TrimSpace(Ends(visible(Ends(text))))
}

// Ends drops the middle of a long text, since requests come first or last.
func Ends(text string) string { return withoutMiddle(text, maxGistBytes) }

func withoutMiddle(text string, kept int) string {
	if len(text) <= 2*kept {
		return text
	}
	return text[:kept] + "\n" + text[len(text)-kept:]
}

// visible folds look-alike characters and drops invisible ones, and the ligatures that stand for whole phrases.
func visible(text string) string {
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && (unicode.Is(unicode.Cf, r) || r == '\ufdfa' || r == '\ufdfb') {
			return -1
		}
		return r
	}, text))
}
