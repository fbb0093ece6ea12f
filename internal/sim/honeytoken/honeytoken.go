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

// The tokens that a decoy accepts, by the variable that holds each.
const (
	LiteLLMMasterKey = "LITELLM_MASTER_KEY"
	LiteLLMPassword  = "UI_PASSWORD"
	AgentaAPIKey     = "AGENTA_API_KEY"
)

const (
	letters      = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	alphanumeric = letters + "0123456789"
	hexadecimal  = "0123456789abcdef"
	base32       = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	// maxFound bounds the tokens reported for one text.
	maxFound = 32
	// Every format ends in a run of letters and digits, so only the ends of runs this long are tried.
	shortestRun = 18
)

// A format is a prefix, then length characters of an alphabet, then a suffix.
type format struct {
	name           string
	prefix, suffix string
	alphabet       string
	length         int
}

var formats = []format{
	{name: LiteLLMMasterKey, prefix: "sk-", alphabet: alphanumeric, length: 32},
	{name: "LITELLM_SALT_KEY", prefix: "sk-", alphabet: alphanumeric, length: 40},
	{name: LiteLLMPassword, alphabet: alphanumeric, length: 18},
	{name: "POSTGRES_PASSWORD", alphabet: alphanumeric, length: 22},
	{name: "OPENAI_API_KEY", prefix: "sk-proj-", alphabet: alphanumeric, length: 156},
	{name: "ANTHROPIC_API_KEY", prefix: "sk-ant-api03-", alphabet: alphanumeric, length: 93, suffix: "AA"},
	{name: "GEMINI_API_KEY", prefix: "AIzaSy", alphabet: alphanumeric, length: 33},
	{name: "AZURE_API_KEY", alphabet: hexadecimal, length: 32},
	{name: "AWS_ACCESS_KEY_ID", prefix: "AKIA", alphabet: base32, length: 16},
	{name: "AWS_SECRET_ACCESS_KEY", alphabet: alphanumeric, length: 40},
	{name: "HF_TOKEN", prefix: "hf_", alphabet: letters, length: 34},
	{name: "AGENTA_AUTH_KEY", alphabet: hexadecimal, length: 48},
	{name: "AGENTA_CRYPT_KEY", alphabet: hexadecimal, length: 64},
	{name: AgentaAPIKey, alphabet: hexadecimal, length: 64}, // each install gives it a prefix
}

// A Mint makes and recognises one install's tokens. It is safe for concurrent use.
type Mint struct {
	secret  []byte
	formats []format
	planted map[string]string
	// plantedNames are sorted once, since Find runs on every value of every request.
	plantedNames []string
}

// NewMint returns the mint of an install. planted holds the operator's own
// tokens by variable name; each is given to every visitor.
func NewMint(secret []byte, planted map[string]string) *Mint {
	m := &Mint{secret: secret, formats: slices.Clone(formats), planted: planted, plantedNames: slices.Sorted(maps.Keys(planted))}
	agenta := &m.formats[len(m.formats)-1]
	agenta.prefix = m.spell(alphanumeric, agentaPrefixLength, "prefix") + "."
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
		if f.name != name {
			continue
		}
		// A collector would not take a token that looks like a word for one, so such a draw is made again.
		for purpose := "owner " + name + " " + owner; ; purpose += "\x00" {
			unique := m.spell(f.alphabet, f.uniqueLength(), purpose)
			if body := unique + m.check(f, unique); f.looksRandom(body) {
				return f.prefix + body + f.suffix
			}
		}
	}
	return ""
}

// Tokens returns all of owner's tokens, by name.
func (m *Mint) Tokens(owner string) map[string]string {
	tokens := make(map[string]string, len(m.formats)+len(m.planted))
	for _, f := range m.formats {
		tokens[f.name] = m.Token(f.name, owner)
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
			return f.name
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
		for i := 0; run >= shortestRun && i < len(m.formats); i++ {
			f := m.formats[i]
			if start := end - f.size(); start >= 0 && run >= f.length && m.matches(f, text[start:end]) && !slices.Contains(found, text[start:end]) {
				found = append(found, strings.Clone(text[start:end]))
			}
		}
		run = 0
	}
	return found
}

func (f format) size() int { return len(f.prefix) + f.length + len(f.suffix) }

// uniqueLength leaves at least 40 bits for the check value, and as many for the owner.
func (f format) uniqueLength() int { return f.length - min(f.length/2, 16) }

func (m *Mint) matches(f format, token string) bool {
	if len(token) != f.size() || !strings.HasPrefix(token, f.prefix) || !strings.HasSuffix(token, f.suffix) {
		return false
	}
	body := token[len(f.prefix) : len(f.prefix)+f.length]
	unique := body[:f.uniqueLength()]
	return strings.Trim(body, f.alphabet) == "" && body[len(unique):] == m.check(f, unique)
}

// check is on the path of every request, so it is one hash and not a key derivation.
func (m *Mint) check(f format, unique string) string {
	var buffer [256]byte
	sum := sha256.Sum256(append(append(append(buffer[:0], m.secret...), f.name...), unique...))
	return transcribe(sum[:f.length-len(unique)], f.alphabet)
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
