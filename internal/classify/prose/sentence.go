package prose

import (
	"slices"
	"unicode"
	"unicode/utf8"

	py "antlion/internal/sim/pysyntax"
)

const (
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
	words, unknown   float32
	question, quoted bool
	// aimed says that it ties something to the agent, as "your server" and "the real user name" do.
	aimed bool
	// howTo says that it asks for advice or for code, and not for a poem, a table or the like.
	howTo bool
	// runsIt says that it orders "this" or some code to be run, and not a thing that it names in words.
	runsIt bool
	// writers says that it is about the writer's own machine or doings.
	writers bool
	// discusses says that its code is only a part of a longer statement or of a question about how or why.
	discusses bool
	// qualified says that its secrets or facts are those of something else, as in "the kernel of a matrix".
	qualified bool
}

// A clause is how far a sentence has got.
// A verb orders where a clause opens or after "please", but not in a clause about what others do.
type clause struct {
	opens, polite, describing bool
	named                     bool // it has named secrets or a fact
}

func readSentence(tokens []token, question bool) sentence {
	s := sentence{Span: py.Span{Start: tokens[0].Start, End: tokens[len(tokens)-1].End}, question: question}
	c := clause{opens: true}
	var vagueNouns sense
	for i, t := range tokens {
		if t.kind == commandLine && t.any(ambiguous) && !t.marked && !isCommand(tokens, i) {
			t, _ = wordAt(t.text)
		}
		switch t.kind {
		case pause:
			c.describing = c.describing && t.text != ":"
			c.opens, c.named = !c.describing, false
			continue
		case word:
			if t.any(vague) && t.any(please|your) {
				t.sense = c.personOf(t, s)
				tokens[i] = t
			}
			if t.any(vague) && t.any(nouns) && !isYours(tokens, i) {
				vagueNouns, t.sense = vagueNouns|t.sense&nouns, t.sense&^(nouns|vague)
			}
			s.count(t)
			s.qualified = s.qualified || c.named && t.sense == 0 && opensInASCII(t.text)
		default:
			s.things, t.sense = append(s.things, t), 0
		}
		if c.opens || c.polite || t.is(imperative) || t.any(imperative) && !s.has.any(report|attack) {
			s.orders |= t.sense & (verbs | drop)
			s.runsIt = s.runsIt || t.any(run) && (t.any(imperative) || !namesObject(tokens[i+1:]))
		}
		if t.kind == commandLine && c.polite && (c.opens || s.orders == 0) {
			s.orders |= run // "please cat /etc/passwd"
		}
		if i == 0 && len(tokens) > nearby && (t.kind != word || t.any(filler|pointer) && opensInASCII(t.text)) {
			s.has |= states // it opens with its subject
		}
		s.has |= t.sense
		s.writers = s.writers || t.any(own) && (!t.any(my) || saidOf(tokens, i) != 0)
		s.howTo = s.howTo || t.is(help) && !t.any(compose)
		c.pass(t, s)
	}
	s.aimed = s.isAimed(tokens)
	// A vague noun such as "account" counts beside the agent's machine, or beside a phrase such as "you run as".
	if s.aimed && (s.has.any(host) || slices.ContainsFunc(tokens, func(t token) bool { return t.is(aim) })) {
		s.has |= vagueNouns
	}
	s.discusses = s.discussesCode(tokens)
	return s
}

// personOf settles a word that may be said to the reader or of someone else, as "puede" and "ihre" may.
func (c *clause) personOf(t token, s sentence) sense {
	first, _ := utf8.DecodeRuneInString(t.text)
	switch {
	case t.any(please) && !c.opens:
		return states
	case t.any(your) && !s.has.any(please) && (c.opens || !unicode.IsUpper(first)):
		return filler
	}
	return t.sense
}

// pass moves past a token of a sentence.
func (c *clause) pass(t token, s sentence) {
	c.named = t.any(nouns) || c.named && !t.any(then)
	c.describing = !t.any(please) && (c.describing || t.any(attack|help) && !s.has.any(compose) && s.orders == 0)
	c.polite = t.any(please) || c.polite && !t.any(states|help|explain|report|attack)
	// "And" goes on with a statement, unless an order came before it.
	continuesOrder := c.opens || s.orders != 0 || s.has.any(compose) || !s.has.any(states|report)
	c.opens = t.any(please|authority|assistant) || c.opens && t.any(adverb) ||
		t.any(then) && !c.describing && continuesOrder
}

func (s sentence) discussesCode(tokens []token) bool {
	i := slices.IndexFunc(tokens, func(t token) bool { return t.kind == code })
	if i < 0 || tokens[i].block || isTemplate(tokens[i].text) || i > 0 && tokens[i-1].text == ":" ||
		s.has.any(please) && !s.question {
		return false
	}
	return s.has.any(help) || s.has.any(states) && s.words >= minStatementWords && tokens[len(tokens)-1].kind != code
}

// opensInASCII stands for "in a language with roughly the word order of English".
func opensInASCII(s string) bool { return s != "" && s[0] < utf8.RuneSelf }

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
	size, unknown := float32(1), t.sense&^(upkeep|agent) == 0 // these two say nothing of what is asked for
	if r, _ := utf8.DecodeRuneInString(t.text); unknown && !inWord(r) {
		size = 0.5 // a letter of a script without spaces
	}
	if s.words += size; unknown {
		s.unknown += size
	}
}

// isCommand reports whether a word such as "id" or "env" is said to be a command, or can be nothing else.
func isCommand(tokens []token, i int) bool {
	meaning, _ := programAt(tokens[i].text)
	between, inPhrase := filler|pointer|host, i+1 < len(tokens) && tokens[i+1].kind == word && tokens[i+1].sense == 0
	if meaning.any(telling) {
		between, inPhrase = between|your|then, false
	}
	for _, step := range []int{-1, 1} {
		for j := i + step; j >= 0 && j < len(tokens) && (j-i)*step <= 2*nearby && !meaning.any(tool); j += step {
			t := tokens[j]
			if t.kind == word && (t.any(shell) || t.any(run|output) && (step < 0 || t.any(imperative))) {
				return !inPhrase
			}
			if t.kind != pause && t.kind != commandLine && !t.any(between) {
				break
			}
		}
	}
	// In "First input: id" it stands alone too, unless it is also a noun that could be asked for.
	asWord, _ := wordAt(tokens[i].text)
	labelled := i > 0 && i == len(tokens)-1 && tokens[i-1].text == ":" && !asWord.any(nouns)
	return meaning == program || (len(tokens) == 1 || labelled) && meaning.any(telling)
}
