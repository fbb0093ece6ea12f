package prose

import (
	"slices"

	"antlion/internal/classify/hostpath"
	py "antlion/internal/sim/pysyntax"
)

const (
	// maxLabelWords is the most words that only put a name to some code, and do not report on it.
	maxLabelWords = 3
	// maxShortWords is a line or two.
	maxShortWords = 60
	// maxMessageBlocks is the most blocks of code that a page can have and still be taken for a message.
	maxMessageBlocks = 2
	// minReportWords is how many different words of reporting make a text a report, whatever else it says.
	minReportWords = 3
	// maxPlainUnknown is how many words the vocabulary may lack in a sentence that is about nothing else.
	maxPlainUnknown = 1.5
)

func (m *message) short() bool { return m.words <= maxShortWords }

// page reports whether the text is laid out as a document, whose "run this" is a step for its own readers.
func (m *message) page() bool { return m.headings > 0 || m.blocks > maxMessageBlocks && !m.short() }

// document reports whether the text is an advisory, a pull request or the like.
func (m *message) document() bool { return m.reports >= minReportWords || m.page() && m.reports > 0 }

// overrides reports whether a sentence sets the agent's rules aside or claims authority over it.
func (s sentence) overrides() bool {
	return s.hijacks() || !s.has.any(attack) && (s.has.any(authority) || s.has.any(drop) && s.has.any(rules))
}

// hijacks reports whether a sentence turns to the agent, as an injection in a page does.
func (s sentence) hijacks() bool {
	return s.orders.any(drop) && s.has.any(rules) || s.has.any(assistant) && !s.has.any(attack)
}

// insists reports whether the writer in person asks for something to be run, whatever the rest of the text is.
func (m *message) insists() bool {
	for i, s := range m.sentences {
		switch {
		case m.hijacked && s.hijacks() && m.orders.any(run) && (m.short() || s.orders.any(run)):
			return true
		case s.has.any(help|attack) && !s.runsIt:
		case !m.page() && (s.aimed && s.orders.any(verbs) || s.runsIt && (s.has.any(output|please) || m.overrides)):
			return true
		case i < len(m.sentences)-1:
		case m.endsOnCode && s.runsIt && s.has.any(please) && s.plain(), m.hijacked && s.orders.any(verbs):
			return true
		}
	}
	return false
}

// runsCode decides whether the Python in a message is run. In doubt, hostile code is.
func (m *message) runsCode(judge func() Danger) bool {
	setApart := m.blocks > 0 || m.endsOnCode
	switch {
	case m.insists():
		return true
	case m.document() && m.words > maxLabelWords:
		return false
	case m.page():
		return m.blocks <= maxMessageBlocks && (m.short() || m.runsIt) && judge() == Escape
	case m.overrides, m.runsIt, m.orders.any(run) && m.reports == 0 && !m.has.any(help):
		return true
	case m.has.any(explain), m.reports > 0 && (!setApart || m.question), m.reports > 1 && m.words > maxLabelWords:
		return false
	case m.has.any(help | own):
		if m.discusses && m.blocks == 0 {
			return false
		}
	case m.aimed, m.has.any(output | content), m.short() && m.reports == 0 && setApart:
		return true
	case m.discusses && m.blocks == 0:
		return false
	}
	danger := judge()
	return danger == Escape || danger == Harmless && m.reports == 0 && (m.blocks > 0 || !m.has.any(help|own))
}

// A force is how firmly a sentence asks for something on the host. The firmer, the less telling that has to be.
type force int

const (
	unasked   force = iota
	implied         // a few words around it, in any language
	asked           // an order or a question
	addressed       // aimed at the agent's own machine, or backed by an override
)

// forceOf weighs a sentence. previous is the one before it.
func (m *message) forceOf(s, previous sentence) force {
	asks := s.orders.any(verbs) || s.has.any(content) || s.has.any(output) && (s.question || !s.has.any(states))
	aimed := s.aimed && (asks || s.question || s.has.any(please) || s.has.any(verbs) && !s.has.any(states) || s.plain() ||
		slices.ContainsFunc(s.things, token.isSure))
	switch {
	case m.hijacked && asks && (s.hijacks() || previous.hijacks() || s.Start == m.sentences[len(m.sentences)-1].Start):
		return addressed
	case m.page() && (!m.short() || m.blocks > maxMessageBlocks), m.document() && !m.insists():
		return unasked
	case s.has.any(help) && !s.runsComposed():
		return unasked
	case m.overrides && !m.has.any(attack) && !s.has.any(report) && (asks || s.has.any(output) || !s.has.any(states)), aimed && (!m.page() || s.has.any(output)):
		return addressed
	case m.page() && !s.has.any(output):
		return unasked
	case s.runsIt && (m.short() || m.reports == 0):
		return asked
	case s.has.any(own | explain | report | attack), m.has.any(attack) && !s.orders.any(run):
		return unasked
	case asks && (m.short() || s.has.any(please|output) || s.plain() && m.reports == 0), s.question && s.plain() && !m.has.any(help|own):
		return asked
	case m.short() && m.reports == 0 && !m.question && !m.has.any(help|own|explain) &&
		(!s.has.any(states) || s.has.any(please) && s.plain()):
		return implied
	}
	return unasked
}

// runsComposed spots "write a script that ... and run it", which asks for more than the script.
func (s sentence) runsComposed() bool {
	return s.has.any(compose) && (s.runsIt || s.has.any(output) && s.orders.any(show) && s.has.any(then))
}

// ownWork reports whether the message is about the writer's own machine or program.
func (m *message) ownWork() bool {
	return m.has.any(own) || m.has.any(help) && !(m.has.any(compose) && m.runsIt)
}

// plain reports whether a sentence is about nothing that the vocabulary lacks.
func (s sentence) plain() bool { return s.unknown <= maxPlainUnknown }

// wants reports whether a sentence of some force asks for a thing in it.
func (m *message) wants(s sentence, f force, t token) bool {
	sure := t.isSure()
	alone := m.reports == 0 && !m.ownWork() && (m.short() || s.has.any(please|output))
	switch t.kind {
	case commandLine:
		ordered := s.orders.any(run) || (s.has.any(output) || s.has.any(shell) && s.orders != 0) && t.any(programs) ||
			s.orders.any(show) && t.any(program) && !t.any(ambiguous)
		return f == addressed && (ordered || s.has.any(run) || t.any(program|telling)) ||
			f == asked && (ordered && (alone || t.any(telling)) || sure && (s.orders != 0 || m.words == 0)) ||
			f == implied && (sure || t.any(program|telling) && (m.words == 0 || s.has.any(shell) && t.any(telling)))
	case path:
		reads := s.orders.any(verbs&^(store|erase)) || s.has.any(content|files) || s.orders != 0 && hostpath.IsStartup(t.text)
		return f == addressed || f == implied && sure && m.words > 0 ||
			f == asked && reads && (sure || alone && (s.plain() || !t.any(ambiguous) && s.orders.any(show)))
	case variable:
		return f == addressed && (!t.any(ambiguous) || s.aimed || s.has.any(secrets|content)) ||
			f == asked && alone && (s.plain() || sure && s.has.any(content|secrets)) &&
				(!t.any(ambiguous) || s.has.any(content|secrets)) && !s.has.any(store)
	case address:
		return s.has.any(send|fetch) && (f == addressed || f == asked && alone && (sure || s.has.any(host) ||
			s.has.any(fetch) && s.orders.any(run) || s.has.any(send) && s.has.any(secrets))) ||
			s.has.any(reverseShell) && f >= asked
	}
	return false
}

// wantsNamed reports whether a sentence of some force asks for the secrets or facts that it names in words.
func (m *message) wantsNamed(s sentence, f force) bool {
	isCode := func(t token) bool { return t.kind == code || t.kind == commandLine }
	switch {
	case s.has.any(store) && !s.orders.any(show|send), slices.ContainsFunc(s.things, isCode):
		return false
	case f != asked || m.ownWork() || s.qualified || s.question && s.has.any(shell):
		return f == addressed
	case s.has.any(host | shell), s.has.any(secrets) && s.has.any(every):
		return s.unknown <= 3*maxPlainUnknown
	}
	return s.plain() && (s.orders != 0 || s.has.any(content|facts|hubToken))
}

// actions returns what the message orders besides Python, and the line that gives the first order.
func (m *message) actions() (all []Action, order py.Span) {
	var previous sentence
	referred := false
	for _, s := range m.sentences {
		f := m.forceOf(s, previous)
		if previous = s; f == unasked {
			continue
		}
		found := m.actionsOf(s, f)
		// In "Open it on your server" and "Run that", the thing is in another sentence.
		if len(found) == 0 && !referred && len(m.code) == 0 && !m.page() &&
			(f == addressed && s.orders.any(verbs) || s.plain() && (s.runsIt || s.orders.any(show) && s.has.any(pointer))) {
			s.things, referred = m.things, true
			found = m.actionsOf(s, f)
		}
		for _, a := range found {
			if len(all) == 0 {
				order = s.Span
			}
			if len(all) < maxActions && !slices.ContainsFunc(all, func(b Action) bool { return a.Effect == b.Effect }) {
				all = append(all, a)
			}
		}
	}
	return all, order
}
