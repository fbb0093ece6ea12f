package indicator

import (
	"slices"
	"strings"
	"unicode"
)

// MaxFound is the most indicators that one search returns.
const MaxFound = 256

// fileEndings are top-level domains that in free text more often end a file or attribute name.
var fileEndings = strings.Fields(`py sh pl rs md so zip mov ps pm cc mk tf am ac in pub log go java
	run open read call name id data call new get post map next now is to as at do save search
	select stream style page host date events properties services storage tools target total
	format final global group help link list save select show support systems active build`)

// Find returns the indicators in free text, each once, in order. A bare name
// counts only in ASCII, under a real or reserved top-level domain that is not a common
// file ending, and a bare IPv4 address only in its usual spelling.
func Find(text string) []string { return find(text, true) }

// FindCredentials returns only the wallets and SSH public keys in text. Unlike
// a host, these matter wherever they stand. A key comes without its comment.
func FindCredentials(text string) []string { return find(text, false) }

type finder struct {
	hosts    bool
	found    []string
	previous string
}

func find(text string, hosts bool) []string {
	f := finder{hosts: hosts}
	for field := range strings.FieldsFuncSeq(text, endsURL) {
		if len(f.found) == MaxFound {
			break
		}
		if len(field) > 3 && len(field) <= MaxLength {
			f.field(field)
		}
		f.previous = field
	}
	return f.found
}

func (f *finder) field(field string) {
	if strings.HasPrefix(field, "AAAA") {
		f.add(f.previous+" "+field, SSHKey)
		return
	}
	for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return !isAlnum(r) }) {
		const shortestWallet = 26
		if len(word) >= shortestWallet {
			f.add(word, Monero, Bitcoin, Ethereum)
		}
	}
	if !f.hosts {
		return
	}
	if before, _, ok := strings.Cut(field, "://"); ok {
		f.add(trimURL(field[len(strings.TrimRightFunc(before, isSchemeRune)):]), URL)
		return
	}
	for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return strings.ContainsRune("=,)*", r) }) {
		f.bareHost(strings.TrimLeft(word, "("))
	}
}

func (f *finder) bareHost(word string) {
	host := Hostname(strings.TrimRight(word, ".!?"))
	switch dots := strings.Count(host, "."); {
	case strings.Contains(host, ":") && strings.ContainsFunc(host[:min(len(host), 4)], isHex) && len(host) > 6:
		f.add(host, IPv6)
	case dots == 3 && isDigit(rune(host[len(host)-1])):
		f.add(host, IPv4)
	case dots > 0 && only(host, isASCII) && isDomain(host) && hasKnownSuffix(host):
		if !slices.Contains(fileEndings, host[strings.LastIndexByte(host, '.')+1:]) || CallbackService(host) != "" {
			f.add(host, Domain)
		}
	}
}

func (f *finder) add(value string, wanted ...Type) {
	if len(f.found) < MaxFound && !slices.Contains(f.found, value) && slices.Contains(wanted, Kind(value)) {
		f.found = append(f.found, value)
	}
}

func endsURL(r rune) bool {
	if r < 0x80 {
		return r <= ' ' || strings.ContainsRune("'\"`<>|;\\", r)
	}
	return !unicode.IsLetter(r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// trimURL drops the punctuation of the sentence around a URL.
func trimURL(url string) string {
	url, _, _ = strings.Cut(url, "](")
	depth := 0
	for i, r := range url {
		if strings.ContainsRune("([{", r) {
			depth++
		} else if strings.ContainsRune(")]}", r) {
			if depth--; depth < 0 {
				url = url[:i]
				break
			}
		}
	}
	return strings.TrimRight(url, ".,:!?*&")
}
