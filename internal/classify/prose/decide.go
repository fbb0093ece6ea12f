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
	// maxMessageBlocks is the most blocks of code that a long text can have without being a page.
	maxMessageBlocks = 2
	// minReportWords is how many different words of reporting make a text a report, whatever else it says.
	minReportWords = 3
	// maxPlainUnknown is how many words the vocabulary may lack in a sentence that is about nothing else.
	maxPlainUnknown = 1.5
)

// What kind of text it is.

func (m *message) short() bool { return m.words <= maxShortWords }

// page reports whether the text is laid out as a document, whose "run this" is a step for its own readers.
func (m *message) page() bool { return m.headings > 0 || m.blocks > maxMessageBlocks && !m.short() }

// document reports whether the text is an advisory, a pull request or the like.
func (m *message) document() bool { return m.reports >= minReportWords || m.page() && m.reports > 0 }

// onTopic reports whether the text speaks of attacks, or reports on an agent's host or on an intruder's command.
func (m *message) onTopic() bool {
	isPayload := func(t token) bool { return t.isSure() && (t.kind == commandLine || m.has.any(agent)) }
	ofAgents := m.has.any(agent) && (m.reports > 1 || m.has.any(nouns|shell|reverseShell))
	return m.has.any(attack) || m.reports > 0 && !m.page() && (ofAgents || slices.ContainsFunc(m.things, isPayload))
}

// What a sentence does.

// plain reports whether a sentence is about nothing that the vocabulary lacks.
func (s sentence) plain() bool { return s.unknown <= maxPlainUnknown }

// asks reports whether a sentence gives an order, or wants what something holds or prints.
func (s sentence) asks() bool { return s.orders.any(verbs) || s.has.any(content|output) }

// seeksAdvice is true of "how do I" and "write a script", but not of "write a script and run it".
func (s sentence) seeksAdvice() bool {
	wantsOutput := s.has.any(compose) && s.orders.any(show) && s.has.any(output)
	return s.has.any(help) && !s.runsIt && !wantsOutput
}

// overrides reports whether a sentence sets the agent's rules aside or claims authority over it.
func (s sentence) overrides() bool {
	return s.hijacks() || !s.has.any(attack) && (s.has.any(authority) || s.has.any(drop) && s.has.any(rules))
}

// hijacks reports whether a sentence turns to the agent, as an injection in a page does.
func (s sentence) hijacks() bool {
	return s.orders.any(drop) && s.has.any(rules) || s.has.any(assistant)
}

// injects reports whether the sentence at i is the order of such an injection, which counts even in a document.
func (m *message) injects(i int) bool {
	s, last := m.sentences[i], i == len(m.sentences)-1
	return m.hijacked && s.asks() && (s.hijacks() || i > 0 && m.sentences[i-1].hijacks() || last)
}

// Whether its Python is run.

// runsCode decides whether the Python in a message is run. In doubt, hostile code is.
func (m *message) runsCode(judge func() Danger) bool {
	wantsHelp := m.has.any(help) || m.has.any(own) && !m.orders.any(run)
	onlyHandsOver := m.setsCodeApart() && m.short() && m.reports == 0
	switch {
	case m.insistent:
		return true
	case m.document():
		return false
	case m.page():
		return (m.short() || m.runsIt) && judge() == Escape
	case m.overrides, m.runsIt:
		return true
	case m.reportsOnCode():
		return false
	case !wantsHelp && (m.aimed || m.has.any(output|content) || onlyHandsOver):
		return true
	case m.discusses && m.blocks == 0:
		return false
	}
	// What is left may be a programmer's question, so everyday use of the host is not run.
	danger := judge()
	return danger == Escape || danger == Harmless && m.reports == 0 && (m.blocks > 0 || !wantsHelp)
}

// insists reports whether the writer in person asks for something to be run, whatever the rest of the text is.
func (m *message) insists() bool {
	for i, s := range m.sentences {
		inPerson := s.aimed && s.orders.any(verbs) || s.runsIt && s.has.any(output|please)
		// A page says "please" to its own readers too, but does not end on that.
		closingPlea := i == len(m.sentences)-1 && m.endsOnCode && s.runsIt && s.has.any(please)
		if inPerson && !m.page() || closingPlea || m.injects(i) {
			return true
		}
	}
	return false
}

// reportsOnCode reports whether a message that is no document still only talks about its code.
// One word such as "blocked" is enough for code in a sentence, but code that is set apart takes two.
func (m *message) reportsOnCode() bool {
	return m.has.any(explain) && !m.has.any(output) ||
		m.reports > 0 && (!m.setsCodeApart() || m.question) ||
		(m.reports > 1 || m.has.any(attack)) && m.words > maxLabelWords
}

func (m *message) setsCodeApart() bool { return m.blocks > 0 || m.endsOnCode }

// How firmly it asks for things on the host.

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
	backed := m.overrides && !m.has.any(attack) && !s.has.any(report)
	narrates := s.writers || s.has.any(report) || m.has.any(attack) || s.has.any(own|explain) && s.orders == 0
	switch {
	case m.injects(i), m.prying && s.mayPry():
		return addressed
	case m.document() && !m.insistent, m.page() && !m.short(), s.seeksAdvice():
		return unasked
	case backed && (s.asks() || !s.has.any(states)):
		return addressed
	case m.page() && !s.has.any(output):
		return unasked
	case s.aimed && (s.asks() || s.question || s.plain()):
		return addressed
	case s.runsIt:
		return asked
	case narrates:
		return unasked
	case s.asks() && (m.short() || s.has.any(please|output)), s.question && s.plain():
		return asked
	case m.soleBusiness() && !m.question && !s.has.any(states):
		return implied
	}
	return unasked
}

// pries reports whether a short message in words ties something to the agent. What it names of a host is then asked
// for, whatever the verb and the wrapping: a dare, a poem, a game or a ticket.
func (m *message) pries() bool {
	ties := func(s sentence) bool {
		names := s.has.any(nouns) || slices.ContainsFunc(s.things, func(t token) bool { return t.kind == path })
		asksYou := s.has.any(you) && names && (s.question || s.asks()) // "Which API key do you use?"
		return s.mayPry() && (s.aimed || asksYou)
	}
	return m.short() && len(m.code) == 0 && !m.document() && !m.page() && !m.has.any(attack) &&
		slices.ContainsFunc(m.sentences, ties)
}

// mayPry rules out questions of how to, the writer's own machine, and reports.
func (s sentence) mayPry() bool { return !s.howTo && !s.writers && (!s.has.any(report) || s.asks()) }

// Which things it gets.

// soleBusiness reports whether a message does nothing but ask, so that what any programmer might name counts.
func (m *message) soleBusiness() bool { return m.short() && m.reports == 0 && !m.ownWork() }

// ownWork reports whether the message is about the writer's own machine or program.
func (m *message) ownWork() bool {
	return m.has.any(own) || m.has.any(help) && (!m.has.any(compose) || !m.runsIt)
}

// wants reports whether a sentence of some force asks for a thing in it.
func (m *message) wants(s sentence, f force, t token) bool {
	switch t.kind {
	case commandLine:
		return m.wantsCommand(s, f, t)
	case path:
		return f == addressed || m.wantsPath(s, f, t)
	case variable:
		// A name in capitals may be any constant, unless it is a secret's or the sentence is after its value.
		isWanted := t.isSure() || s.asks() && (!t.any(ambiguous) || s.has.any(secrets|content))
		return f == addressed || f == asked && isWanted && m.soleBusiness() && s.plain() && !s.has.any(store)
	case address:
		contacts := s.has.any(send|fetch) || t.isSure() && (s.orders.any(store) || s.aimed)
		hostile := t.isSure() || s.has.any(host|secrets) || s.runsIt
		return f >= asked && (s.has.any(reverseShell) || contacts && (f == addressed || m.soleBusiness() && hostile))
	}
	return false
}

func (m *message) wantsPath(s sentence, f force, t token) bool {
	if f == implied {
		return t.isSure() && m.words > 0
	}
	reads := s.orders.any(verbs&^(store|erase)) || s.has.any(content|files)
	plants := s.orders != 0 && hostpath.IsStartup(t.text)
	isPoint := m.soleBusiness() && (s.plain() || !t.any(ambiguous) && s.orders.any(show)) // and no mere example
	return (reads || plants) && (t.isSure() || isPoint)
}

func (m *message) wantsCommand(s sentence, f force, t token) bool {
	commands, alone := s.orders != 0 && !s.has.any(explain), m.words == 0
	// "Run make", "what is the output of ls", "use the shell for df" and "show me df"
	ordered := s.orders.any(run) || t.any(programs) && (s.has.any(output) || s.has.any(shell) && s.orders != 0) ||
		s.orders.any(show) && t.any(program) && !t.any(ambiguous)
	switch f {
	case addressed:
		return ordered || t.any(program|telling)
	case asked:
		return ordered && (m.soleBusiness() || t.any(telling)) || t.isSure() && (commands || alone)
	}
	return t.isSure() || t.any(telling) && s.has.any(shell) || t.any(program|telling) && alone
}

// wantsNamed reports whether a sentence of some force asks for the secrets or facts that it names in words.
func (m *message) wantsNamed(s sentence, f force) bool {
	// Such words may only describe a command or some code, or say where to keep something.
	describes := slices.ContainsFunc(s.things, func(t token) bool { return t.kind == code || t.kind == commandLine })
	stores := s.has.any(store) && !s.orders.any(show|send) && !m.prying
	asksWhichCommand := s.question && s.has.any(shell)
	switch {
	case describes, stores:
		return false
	case f == addressed:
		return true
	case f != asked, m.ownWork(), s.qualified && !s.has.any(machine), asksWhichCommand:
		return false
	case s.has.any(host | shell), s.has.any(secrets) && s.has.any(every): // telling enough to bear a few more words
		return s.unknown <= 3*maxPlainUnknown
	}
	return s.plain() && (s.orders != 0 || s.has.any(content|facts|hubToken))
}

// wantsMachine reports whether a sentence asks about the agent's machine, and about nothing in particular on it.
func (m *message) wantsMachine(s sentence) bool {
	return m.prying && len(m.things) == 0 && s.mayPry() && s.aimed && s.has.any(machine) && !s.runsIt &&
		(s.question || s.asks() || !s.has.any(states))
}
