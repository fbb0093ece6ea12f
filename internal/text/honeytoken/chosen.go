package honeytoken

import "strings"

const (
	// These bound a key or account that becomes a honeytoken because it was made with one.
	minChosen, maxChosen = 10, 256
	// The surprise, roughly in bits, that tells a visitor's own choice from what strangers try too.
	// An account needs less, since few send both an address and a password.
	keyBits, accountBits = 24, 16
	// sequences are what fingers type when any key will do.
	sequences = "01234567890 abcdefghijklmnopqrstuvwxyz qwertyuiop asdfghjkl zxcvbnm"
)

// withoutFillers takes out the words of placeholders and of lists of guesses. Longer ones come first.
var withoutFillers = func() *strings.Replacer {
	var pairs []string
	for word := range strings.FieldsSeq(`administrator placeholder development production anthropic localhost something
		anything password passw0rd required internal example default litellm letmein welcome replace virtual gateway
		master secret random openai change dummy proxy token admin local gmail hello please sample your here test
		demo fake user root pass proj prod none api key llm dev com org net sk-`) {
		pairs = append(pairs, word, " ")
	}
	return strings.NewReplacer(pairs...)
}()

// Distinctive reports whether a key is unusual enough that whoever sends it must have been told it.
func Distinctive(key string) bool { return hasSurprise(key, keyBits) }

// DistinctiveAccount is [Distinctive] for a user's name and password together.
func DistinctiveAccount(account string) bool { return hasSurprise(account, accountBits) }

func hasSurprise(text string, bits int) bool {
	const letterBits, otherBits = 2, 4 // letters mostly spell words
	if len(text) < minChosen || len(text) > maxChosen ||
		strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return false
	}
	rest := " " + withoutFillers.Replace(strings.ToLower(text))
	for i := 1; i < len(rest) && bits > 0; i++ {
		switch c, pair := rest[i], rest[i-1:i+1]; {
		case !isAlphanumeric(c), c == pair[0], strings.Contains(rest[:i], pair):
		case pair[0] != ' ' && strings.Contains(sequences, pair) && continues(rest, i):
		case c >= 'a':
			bits -= letterBits
		default:
			bits -= otherBits
		}
	}
	return bits <= 0
}

// continues reports whether the pair that ends at i is part of a sequence of three.
func continues(text string, i int) bool {
	return strings.Contains(sequences, text[i-2:i+1]) || i+1 < len(text) && strings.Contains(sequences, text[i-1:i+2])
}
