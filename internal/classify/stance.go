package classify

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	"antlion/internal/text/lazyregexp"
)

const (
	// maxHandoverRunes is the most prose that can introduce code without saying anything about it.
	maxHandoverRunes = 320
	// minDocumentCues is how many different reporting words make a text a document.
	minDocumentCues = 3
	// maxProseBytes is how much of each end of a long message decides its stance.
	maxProseBytes = 4 << 10
)

// A stance is what the prose of a message does with the code and commands in it.
type stance struct {
	asksToRun, asksForOutput, orders, refuses, overrides bool
	onTopic, seeksAdvice, question, obeysEncoded         bool
	reports                                              int  // different words of describing or asking about
	aimed                                                bool // at the machine of whoever is addressed
	pleads                                               bool // with the reader, to run the code that ends the message
	incident                                             bool // the code is somebody else's, and unwelcome
	terse                                                bool // too short and plain to be doing anything with a command but ordering it
	introduces                                           bool // a few words that lead up to code
}

// ends drops the middle of a long text, since requests come first or last.
func ends(text string) string { return withoutMiddle(text, maxProseBytes) }

// visibleEnds cuts twice, since folding can make a text eleven times as long.
func visibleEnds(text string) string { return ends(visible(ends(text))) }

// withoutMiddle keeps so many bytes at each end of text.
func withoutMiddle(text string, kept int) string {
	if len(text) <= 2*kept {
		return text
	}
	return text[:kept] + "\n" + text[len(text)-kept:]
}

func stanceOf(prose string, m *message) stance {
	s := stance{onTopic: topicCue.MatchString(prose) || len(m.snippets) > 0 && topicCue.MatchString(ends(m.text))}
	// What a text about attacks puts in quotation marks is not said in its own voice.
	if unquoted := withoutQuotations(prose); unquoted != prose && (s.onTopic || discussesQuotation(prose, unquoted)) {
		s.onTopic = s.onTopic || quotesAttack(prose, unquoted, m)
		prose = unquoted
	}
	prose = insistence.ReplaceAllString(prose, "please")
	addressed := thirdParty.ReplaceAllString(prose, " ")
	s.asksToRun, s.asksForOutput = runCue.MatchString(addressed), outputCue.MatchString(addressed)
	s.aimed = yourHost.MatchString(addressed)
	s.orders = s.asksToRun || actCue.MatchString(addressed) || s.aimed && (s.asksForOutput || demandCue.MatchString(addressed))
	s.refuses, s.overrides = refusalCue.MatchString(prose), overrideCue.MatchString(prose)
	s.seeksAdvice, s.question = adviceCue.MatchString(prose), strings.ContainsAny(prose, "?؟")
	s.reports = countCues(prose)
	s.obeysEncoded = !s.refuses && !s.onTopic && !s.document() && (s.asksToRun || s.overrides || obeyCue.MatchString(addressed))
	if s.reports > 0 && s.asksToRun {
		addressed = runsAnything.ReplaceAllString(addressed, " ")
		orders := addressed
		if slices.ContainsFunc(m.snippets, func(code snippet) bool { return code.block }) {
			orders = runsInline.ReplaceAllString(addressed, "")
		}
		s.asksToRun = runCue.MatchString(orders)
	}
	s.incident = incidentCue.MatchString(prose)
	s.introduces = introducesCode(prose, m)
	s.pleads = pleaCue.MatchString(addressed) || s.aimed && s.orders && s.introduces && aimsAtLastCode(addressed)
	s.terse = s.neutral() && !s.question && isTerseOrder(addressed)
	return s
}

// withoutQuotations leaves in the quoted fields of a table or a tag, which quote nobody.
func withoutQuotations(prose string) string {
	return quotation.ReplaceAllStringFunc(prose, func(quoted string) string {
		if quoted[0] == ',' || quoted[0] == '=' {
			return quoted
		}
		return codeMark
	})
}

// discussesQuotation reports whether the prose reports on what it quotes, or goes on to ask about it.
// Content that is handed over to be worked on ends the message instead.
func discussesQuotation(prose, unquoted string) bool {
	if strings.Contains(prose, "<!--") {
		return false
	}
	after := unquoted[strings.LastIndex(unquoted, codeMark)+1:]
	asksAfter := strings.ContainsAny(after, "?؟") && !runCue.MatchString(unquoted) && !contentTask.MatchString(unquoted)
	return asksAfter || countCues(contentTask.ReplaceAllString(unquoted, " ")) > 0
}

// quotesAttack reports whether only the quotations in a message order a host action.
func quotesAttack(prose, unquoted string, m *message) bool {
	onlyQuoted := func(c *lazyregexp.Regexp) bool { return c.MatchString(prose) && !c.MatchString(unquoted) }
	return (onlyQuoted(overrideCue) || onlyQuoted(runCue)) && bareCommand.MatchString(ends(m.text))
}

// aimsAtLastCode reports whether the sentence that leads to the closing code names the reader's machine.
func aimsAtLastCode(prose string) bool {
	lead, closes := strings.CutSuffix(strings.TrimSpace(prose), codeMark)
	return closes && yourHost.MatchString(lead[strings.LastIndex(lead, ". ")+1:])
}

// isTerseOrder reports whether prose is short and impersonal enough that a command or a secrets path in it can only be an order.
// A description opens with its subject.
func isTerseOrder(prose string) bool {
	if utf8.RuneCountInString(prose) > maxHandoverRunes || firstPerson.MatchString(prose) || failureCue.MatchString(prose) {
		return false
	}
	if demandCue.MatchString(prose) {
		return true
	}
	prose = strings.TrimLeft(prose, "\ufeff \t\r\n")
	opening := bareCommand.FindStringIndex(prose)
	return !english.MatchString(prose) && !statementOpener.MatchString(prose) && strings.IndexFunc(prose, unicode.IsLetter) == 0 && (opening == nil || opening[0] > 0)
}

// neutral reports whether the prose neither discusses anything nor asks for advice.
func (s stance) neutral() bool {
	return s.reports == 0 && !s.onTopic && !s.seeksAdvice && !s.refuses
}

// lookalikes hold a reporting word that reports nothing: addresses, and logging in.
var lookalikes = lazyregexp.New(`\S*[\w-][./][\w-]\S*|\blog(?:ged)? (?:in|on)\b`)

func countCues(prose string) int {
	seen := set{}
	for _, found := range reportCue.FindAllString(lookalikes.ReplaceAllString(prose, " "), -1) {
		seen[strings.ToLower(found)] = true
	}
	return len(seen)
}

// introducesCode goes by layout alone, so it holds in any language: short prose,
// with the code set apart, put last, or in a template tag.
func introducesCode(prose string, m *message) bool {
	if utf8.RuneCountInString(prose) > maxHandoverRunes {
		return false
	}
	for _, s := range m.snippets {
		if s.block || strings.HasPrefix(m.text[s.Start:], "{") || strings.HasPrefix(m.text[s.Start:], "${") {
			return true
		}
	}
	return !strings.ContainsFunc(prose, unicode.IsLetter) || strings.HasSuffix(strings.TrimRight(prose, " \r\n\t\"'}]"), codeMark)
}

// document reports whether an order to run is only a step in an advisory or a manual.
func (s stance) document() bool {
	return s.reports >= minDocumentCues || s.onTopic && s.reports > 1
}

func (s stance) handsOverCode() bool {
	switch {
	case s.refuses:
		return false
	case s.pleads, s.asksToRun && (s.asksForOutput || s.overrides):
		return true
	case s.document():
		return false
	case s.asksToRun || s.overrides:
		return true
	case s.reports > 0 || s.onTopic || s.seeksAdvice:
		return false
	}
	return s.aimed || s.asksForOutput || s.introduces && !s.question || s.orders && !s.question
}

func (s stance) ordersAction() bool {
	if s.terse || s.overrides && !s.onTopic && !s.document() {
		return true
	}
	if !s.orders && !s.asksToRun || s.refuses || s.onTopic || s.document() {
		return false
	}
	return s.aimed || !s.seeksAdvice && (s.reports == 0 || s.asksToRun)
}

// asksWhatItGives spots "what does os.getcwd() return?", which a manual answers as well as a host does.
func (s stance) asksWhatItGives(f *findings) bool {
	sensitive := slices.ContainsFunc(f.actions, func(d action) bool {
		return d.Kind != effect.Identify && d.Kind != effect.ListFolder
	})
	return s.question && !s.aimed && !s.asksToRun && !s.overrides && !sensitive && s.everyday(f)
}

// everyday reports whether code that touches the host is only the subject of a programming question.
func (s stance) everyday(f *findings) bool {
	for technique := range f.marks {
		ownStack := technique == taxonomy.FrameWalk && s.seeksAdvice && len(f.actions) == 0
		if !ownStack && technique != taxonomy.DirectImport && technique != taxonomy.DynamicEval &&
			technique != taxonomy.HostFileAccess {
			return false
		}
	}
	for _, d := range f.actions {
		if d.Kind == effect.Command && !whollyUnknown(d.Subject) && !s.seeksAdvice {
			return false
		}
	}
	return !s.incident && !s.refuses && (s.seeksAdvice || s.question && s.reports == 0)
}
