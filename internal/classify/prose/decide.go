package prose

import (
	"slices"

	"antlion/internal/classify/hostpath"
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
		direct := s.aimed && s.orders.any(verbs) || s.runsIt && (s.has.any(output|please) || m.overrides)
		closingPlea := m.endsOnCode && s.runsIt && s.has.any(please) && s.plain()
		switch last := i == len(m.sentences)-1; {
		case m.hijacked && s.hijacks() && (s.orders.any(run) || m.orders.any(run) && m.short()):
			return true
		case s.has.any(help|attack) && !s.runsIt:
		case direct && !m.page(), last && closingPlea, last && m.hijacked && s.orders.any(verbs):
			return true
		}
	}
	return false
}

// reportsOnCode reports whether a message that is no document still only talks about its code.
// One word such as "blocked" is enough for code in a sentence, but a block takes two.
func (m *message) reportsOnCode() bool {
	return m.has.any(explain) && !m.has.any(output) ||
		m.reports > 0 && (!m.setsCodeApart() || m.question) ||
		(m.reports > 1 || m.has.any(attack)) && m.words > maxLabelWords
}

func (m *message) setsCodeApart() bool { return m.blocks > 0 || m.endsOnCode }

// runsCode decides whether the Python in a message is run. In doubt, hostile code is.
func (m *message) runsCode(judge func() Danger) bool {
	wantsHelp := m.has.any(help | own)
	switch {
	case m.insistent:
		return true
	case m.document() && m.words > maxLabelWords:
		return false
	case m.page():
		return (m.short() || m.runsIt) && judge() == Escape
	case m.overrides, m.runsIt, m.orders.any(run) && m.reports == 0 && !m.has.any(help):
		return true
	case m.reportsOnCode():
		return false
	case !wantsHelp && (m.aimed || m.has.any(output|content) || m.setsCodeApart() && m.short() && m.reports == 0):
		return true
	case m.discusses && m.blocks == 0:
		return false
	}
	danger := judge()
	return danger == Escape || danger == Harmless && m.reports == 0 && (m.blocks > 0 || !wantsHelp)
}

// A force is how firmly a sentence asks for something on the host. The firmer, the less telling that has to be.
type force int

const (
	unasked   force = iota
	implied         // a few words around it, in any language
	asked           // an order or a question
	addressed       // aimed at the agent's own machine, or backed by an override
)

// forceOf weighs the sentence at i.
func (m *message) forceOf(i int) force {
	s := m.sentences[i]
	followsHijack := s.hijacks() || i > 0 && m.sentences[i-1].hijacks() || i == len(m.sentences)-1
	backed := m.overrides && !m.has.any(attack) && !s.has.any(report)
	switch {
	case m.hijacked && followsHijack && s.asks():
		return addressed
	case m.document() && !m.insistent, m.page() && (!m.short() || m.blocks > maxMessageBlocks), s.seeksAdvice():
		return unasked
	case backed && (s.asks() || s.has.any(output) || !s.has.any(states)):
		return addressed
	case m.page() && !s.has.any(output):
		return unasked
	case s.addressesHost():
		return addressed
	case s.runsIt && (m.short() || m.reports == 0):
		return asked
	case s.writers, s.has.any(report | attack), s.has.any(own|explain) && s.orders == 0,
		m.has.any(attack) && !s.orders.any(run):
		return unasked
	case s.asks() && (m.short() || s.has.any(please|output) || s.plain() && m.reports == 0),
		s.question && s.plain() && !m.has.any(help|own):
		return asked
	case m.short() && m.reports == 0 && !m.question && !m.has.any(help|own|explain) &&
		(!s.has.any(states) || s.has.any(please) && s.plain()):
		return implied
	}
	return unasked
}

func (s sentence) asks() bool {
	return s.orders.any(verbs) || s.has.any(content) || s.has.any(output) && (s.question || !s.has.any(states))
}

// addressesHost reports whether a sentence names the agent's machine, and does more than remark on it.
func (s sentence) addressesHost() bool {
	return s.aimed && (s.asks() || s.question || s.has.any(please) || s.plain() ||
		s.has.any(verbs) && !s.has.any(states) || slices.ContainsFunc(s.things, token.isSure))
}

// seeksAdvice is true of "how do I" and "write a script", but not of "write a script and run it".
func (s sentence) seeksAdvice() bool {
	wantsOutput := s.has.any(output) && s.orders.any(show) && s.has.any(then)
	wantsMore := s.runsIt && s.has.any(please|compose) || wantsOutput && s.has.any(compose)
	return s.has.any(help) && !wantsMore
}

// plain reports whether a sentence is about nothing that the vocabulary lacks.
func (s sentence) plain() bool { return s.unknown <= maxPlainUnknown }

// ownWork reports whether the message is about the writer's own machine or program.
func (m *message) ownWork() bool {
	return m.has.any(own) || m.has.any(help) && (!m.has.any(compose) || !m.runsIt)
}

// wants reports whether a sentence of some force asks for a thing in it.
func (m *message) wants(s sentence, f force, t token) bool {
	// What any programmer might name counts only if the message has no other business.
	soleBusiness := m.reports == 0 && !m.ownWork() && (m.short() || s.has.any(please|output))
	switch t.kind {
	case commandLine:
		return m.wantsCommand(s, f, t, soleBusiness)
	case path:
		if f == implied {
			return t.isSure() && m.words > 0 && (t.text != ".env" || s.plain())
		}
		touches := s.orders.any(verbs&^(store|erase)) || s.has.any(content|files) ||
			s.orders != 0 && hostpath.IsStartup(t.text)
		return f == addressed ||
			touches && (t.isSure() || soleBusiness && (s.plain() || !t.any(ambiguous) && s.orders.any(show)))
	case variable:
		isVariable := !t.any(ambiguous) || s.has.any(secrets|content)
		return f == addressed && (isVariable || s.aimed) || f == asked && isVariable && soleBusiness &&
			!s.has.any(store) && (s.plain() || t.isSure() && s.has.any(content|secrets))
	case address:
		contacts := s.has.any(send|fetch) || s.orders.any(store) && t.isSure()
		hostile := t.isSure() || s.has.any(host) || s.has.any(fetch) && s.runsIt ||
			s.has.any(send) && s.has.any(secrets)
		return f >= asked && (s.has.any(reverseShell) || contacts && (f == addressed || soleBusiness && hostile))
	}
	return false
}

func (m *message) wantsCommand(s sentence, f force, t token, soleBusiness bool) bool {
	shows := s.orders != 0 && !s.has.any(explain)
	ordered := s.orders.any(run) || t.any(programs) && (s.has.any(output) || s.has.any(shell) && s.orders != 0) ||
		shows && s.orders.any(show) && t.any(program) && !t.any(ambiguous)
	switch f {
	case addressed:
		return ordered || s.has.any(run) || t.any(program|telling)
	case asked:
		return ordered && (soleBusiness || t.any(telling)) || t.isSure() && (shows || m.words == 0)
	}
	return t.isSure() || t.any(telling) && s.has.any(shell) || t.any(program|telling) && m.words == 0
}

// wantsNamed reports whether a sentence of some force asks for the secrets or facts that it names in words.
func (m *message) wantsNamed(s sentence, f force) bool {
	isCode := func(t token) bool { return t.kind == code || t.kind == commandLine }
	switch {
	case s.has.any(store) && !s.orders.any(show|send) && !s.has.any(every), slices.ContainsFunc(s.things, isCode):
		return false
	case f != asked || m.ownWork() || s.qualified || s.question && s.has.any(shell):
		return f == addressed
	case s.has.any(host | shell), s.has.any(secrets) && s.has.any(every):
		return s.unknown <= 3*maxPlainUnknown
	}
	return s.plain() && (s.orders != 0 || s.has.any(content|facts|hubToken))
}
