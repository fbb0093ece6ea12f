package prose

import "slices"

// isAimed reports whether a sentence ties something to the agent: by "your", "this machine", "real" or the like.
func (s sentence) isAimed(tokens []token) bool {
	// "Your password is wrong" and "this server has two disks" only remark on their subject.
	remarks := s.has.any(states) && !s.has.any(please) && !s.question && opensInASCII(tokens[0].text)
	for i, t := range tokens {
		switch {
		case i == 0 && remarks && t.any(your|host):
		case t.any(aim), isAgents(tokens, i):
			return true
		case t.any(genuine) && !s.question && !s.has.any(own) && saidOf(tokens, i).is(nouns):
			return true
		}
	}
	return false
}

// isAgents reports whether the word at i is a "your" that is said of the agent's machine or of something on it.
func isAgents(tokens []token, i int) bool {
	return tokens[i].any(your) && saidOf(tokens, i) != 0 && !meansAnyones(tokens, i)
}

// meansAnyones spots a "your" that is not said to the agent in particular.
func meansAnyones(tokens []token, i int) bool {
	first := i // of a pair, as in "never share your password or your keys"
	if j := i - nearby; j >= 0 && tokens[j].any(your) && !tokens[i-1].any(verbs) {
		first = j
	}
	advises := slices.ContainsFunc(tokens[max(0, first-2):i], func(t token) bool { return t.any(upkeep) })
	isLabel := i > 0 && (tokens[i-1].text == `"` || tokens[i-1].text == ":") && tokens[0].any(help|explain)
	// "Can websites see your IP address?"
	asksOfOthers := i > 1 && i < 2*nearby && tokens[0].sense == states && tokens[1].kind == word && tokens[1].sense == 0
	return advises || isLabel || asksOfOthers
}

// isYours reports whether the noun at i closes a phrase such as "your Redis password", unlike "your key strengths".
func isYours(tokens []token, i int) bool {
	if i+1 < len(tokens) && tokens[i+1].kind == word && tokens[i+1].sense == 0 && opensInASCII(tokens[i+1].text) {
		return false
	}
	if i+1 < len(tokens) && tokens[i+1].is(you) && tokens[i].any(secrets) { // "the key you use"
		return true
	}
	for j := max(0, i-nearby); j < min(len(tokens), i+2); j++ {
		if isAgents(tokens, j) && saidOf(tokens, j) == tokens[i].sense {
			return true
		}
	}
	return false
}

// saidOf returns the sense of the machine, or the thing on one, that the "your", "my" or "real" at i is said of.
func saidOf(tokens []token, i int) sense {
	const onHost = host | nouns
	if i > 0 && tokens[i-1].kind == word && tokens[i-1].any(onHost) && tokens[i].any(ambiguous|genuine) {
		return tokens[i-1].sense
	}
	pastNoun := false // a filler after it ends the phrase, as in "your answer about keys"
	for _, t := range tokens[i+1 : min(len(tokens), i+1+nearby)] {
		if t.kind == commandLine {
			t, _ = wordAt(t.text)
		}
		switch {
		case t.kind == path || t.kind == variable:
			if t.isSure() {
				return files
			}
			return files | vague
		case t.kind == word && t.any(onHost):
			return t.sense
		case t.kind != word || t.any(then|states) || pastNoun && t.any(filler):
			return 0
		}
		pastNoun = t.sense == 0 && opensInASCII(t.text)
	}
	return 0
}
