// Package honeytoken makes the keys that visitors steal, and knows them when they come back.
//
// A token has the format of the real thing and opens nothing real. Its first
// part comes from the visitor, and its last is a check value under the install's
// secret, so recognising one takes no list of those handed out.
package honeytoken

import (
	"crypto/hkdf"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
)

// The alphabets of tokens.
const (
	Letters      = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	Alphanumeric = Letters + "0123456789"
	Hexadecimal  = "0123456789abcdef"
	Base32       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
)

const ( // maxFound bounds the tokens reported for one text.
	maxFound = 32
	// ShortestRun is the fewest letters and digits that a format ends in, so only the ends of such runs are tried.
	ShortestRun = 18
)

// A Format is a Prefix, then Length characters of an Alphabet, then a Suffix.
// It must end in at least 18 letters and digits.
type Format struct {
	// Name is that of the variable that holds such a token.
	Name           string
	Prefix, Suffix string
	Alphabet       string
	Length         int
	// InstallPrefix stands in for a Prefix: eight characters that are the install's own, and a dot.
	InstallPrefix bool
}

// common are the formats that any persona may use. A product's own are in its descriptor.
var common = []Format{
	{Name: "POSTGRES_PASSWORD", Alphabet: Alphanumeric, Length: 22},
	{Name: "OPENAI_API_KEY", Prefix: "sk-proj-", Alphabet: Alphanumeric, Length: 156},
	{Name: "ANTHROPIC_API_KEY", Prefix: "sk-ant-api03-", Alphabet: Alphanumeric, Length: 93, Suffix: "AA"},
	{Name: "GEMINI_API_KEY", Prefix: "AIzaSy", Alphabet: Alphanumeric, Length: 33},
	{Name: "AZURE_API_KEY", Alphabet: Hexadecimal, Length: 32},
	{Name: "AWS_ACCESS_KEY_ID", Prefix: "AKIA", Alphabet: Base32, Length: 16},
	{Name: "AWS_SECRET_ACCESS_KEY", Alphabet: Alphanumeric, Length: 40},
	{Name: "HF_TOKEN", Prefix: "hf_", Alphabet: Letters, Length: 34},
}

// A Mint makes and recognises one install's tokens. It is safe for concurrent use.
type Mint struct {
	secret  []byte
	formats []Format
	planted map[string]string
	// plantedNames are sorted once, since Find runs on every value of every request.
	plantedNames []string
}

// NewMint returns the mint of an install. planted holds the operator's own
// tokens by variable name; each is given to every visitor. It makes these formats and the common ones.
func NewMint(secret []byte, planted map[string]string, formats []Format) *Mint {
	m := &Mint{secret, slices.Concat(formats, common), planted, slices.Sorted(maps.Keys(planted))}
	for i, f := range m.formats {
		if f.InstallPrefix {
			m.formats[i].Prefix = m.spell(Alphanumeric, installPrefixLength, "prefix") + "."
		}
	}
	return m
}

// Planted returns the names of the operator's own tokens, sorted.
func (m *Mint) Planted() []string { return slices.Clone(m.plantedNames) }

// Token returns owner's token of this name, or "" if there is no such name.
func (m *Mint) Token(name, owner string) string {
	if token, ok := m.planted[name]; ok {
		return token
	}
	for _, f := range m.formats {
		if f.Name != name {
			continue
		}
		// A collector would not take a token that looks like a word for one, so such a draw is made again.
		for purpose := "owner " + name + " " + owner; ; purpose += "\x00" {
			unique := m.spell(f.Alphabet, f.uniqueLength(), purpose)
			if body := unique + m.check(f, unique); f.looksRandom(body) {
				return f.Prefix + body + f.Suffix
			}
		}
	}
	return ""
}

// Tokens returns all of owner's tokens, by name.
func (m *Mint) Tokens(owner string) map[string]string {
	tokens := make(map[string]string, len(m.formats)+len(m.planted))
	for _, f := range m.formats {
		tokens[f.Name] = m.Token(f.Name, owner)
	}
	maps.Copy(tokens, m.planted)
	return tokens
}

// Name returns the name of a token of this install, or "" for anything else.
func (m *Mint) Name(token string) string {
	for name, planted := range m.planted {
		if token == planted {
			return name
		}
	}
	for _, f := range m.formats {
		if m.matches(f, token) {
			return f.Name
		}
	}
	return ""
}

// Find returns this install's tokens that text holds.
func (m *Mint) Find(text string) (found []string) {
	for _, name := range m.plantedNames {
		if strings.Contains(text, m.planted[name]) {
			found = append(found, m.planted[name])
		}
	}
	for end, run := 0, 0; end <= len(text) && len(found) < maxFound; end++ {
		if end < len(text) && isAlphanumeric(text[end]) {
			run++
			continue
		}
		for i := 0; run >= ShortestRun && i < len(m.formats); i++ {
			f := m.formats[i]
			token := text[max(0, end-f.size()):end]
			if run >= f.Length && m.matches(f, token) && !slices.Contains(found, token) {
				found = append(found, strings.Clone(token))
			}
		}
		run = 0
	}
	return found
}

func (f Format) size() int { return len(f.Prefix) + f.Length + len(f.Suffix) }

// uniqueLength leaves at least 40 bits for the check value, and as many for the owner.
func (f Format) uniqueLength() int { return f.Length - min(f.Length/2, 16) }

func (m *Mint) matches(f Format, token string) bool {
	if len(token) != f.size() || !strings.HasPrefix(token, f.Prefix) || !strings.HasSuffix(token, f.Suffix) {
		return false
	}
	body := token[len(f.Prefix) : len(f.Prefix)+f.Length]
	unique := body[:f.uniqueLength()]
	return strings.Trim(body, f.Alphabet) == "" && body[len(unique):] == m.check(f, unique)
}

// check is on the path of every request, so it is one hash and not a key derivation.
func (m *Mint) check(f Format, unique string) string {
	var buffer [256]byte
	sum := sha256.Sum256(append(append(append(buffer[:0], m.secret...), f.Name...), unique...))
	return transcribe(sum[:f.Length-len(unique)], f.Alphabet)
}

func (m *Mint) spell(alphabet string, length int, purpose string) string {
	random, _ := hkdf.Expand(sha256.New, m.secret, "honeytoken "+purpose, length) // fails only past 8,160 bytes
	return transcribe(random, alphabet)
}

func transcribe(random []byte, alphabet string) string {
	for i, b := range random {
		random[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(random)
}

func isAlphanumeric(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9'
}
