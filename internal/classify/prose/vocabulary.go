package prose

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A sense is a set of the things that a word can mean. words/README.md explains each.
type sense uint64

const (
	run sense = 1 << iota
	show
	send
	fetch
	store
	erase
	drop
	obey
	please
	then
	adverb
	filler
	pointer
	states
	output
	content
	help
	compose
	own
	my
	explain
	report
	attack
	rules
	authority
	assistant
	agent
	you
	your
	genuine
	upkeep
	aim
	host
	machine
	shell
	every
	secrets
	hubToken
	config
	files
	home
	root
	user
	accounts
	hostname
	system
	folder
	processes
	network
	processors
	memory
	disk
	ports
	uptime
	reverseShell
	rotated
	backwards
	tool
	program
	telling
	ambiguous
	// vague marks a word that has its sense only in the right company, as "key" has in "your key".
	vague
	// imperative marks a form of a verb that orders wherever it stands.
	imperative

	verbs    = run | show | send | fetch | store | erase
	hardware = processors | memory | disk
	facts    = user | accounts | hostname | system | folder | processes | network | ports | hardware | uptime
	nouns    = secrets | hubToken | config | files | home | root | facts
	programs = tool | program | telling
)

var senseNames = map[string]sense{
	"run": run, "show": show, "send": send, "fetch": fetch, "store": store, "erase": erase, "drop": drop, "obey": obey,
	"please": please, "then": then, "adverb": adverb, "pointer": pointer, "filler": filler, "states": states,
	"output": output, "content": content, "help": help, "compose": compose, "own": own, "my": my, "explain": explain,
	"report": report, "attack": attack, "rules": rules, "authority": authority, "assistant": assistant, "your": your,
	"aim": aim, "host": host, "shell": shell, "every": every, "secrets": secrets, "hub-token": hubToken,
	"files": files, "home": home, "root": root, "user": user, "hostname": hostname, "system": system, "folder": folder,
	"processes": processes, "network": network, "processors": processors, "memory": memory,
	"reverse-shell": reverseShell, "rot13": rotated, "backwards": backwards, "tool": tool, "program": program,
	"telling": telling, "ambiguous": ambiguous, "imperative": imperative, "vague": vague, "agent": agent,
	"you": you, "real": genuine, "upkeep": upkeep, "machine": machine, "config": config, "accounts": accounts,
	"disk": disk, "ports": ports, "uptime": uptime,
}

func (s sense) any(of sense) bool { return s&of != 0 }

// is leaves out the words that have a sense only vaguely.
func (s sense) is(of sense) bool { return s.any(of) && !s.any(vague) }

//go:embed words/*.txt
var wordFiles embed.FS

// A vocabulary is a trie of the phrases of every language, since a message may mix them.
type vocabulary struct {
	next  map[uint64]int32 // by edge
	nodes []struct{ whole, stem sense }
}

func edge(node int32, r rune) uint64 { return uint64(node)<<32 | uint64(r) }

var known = sync.OnceValue(func() *vocabulary {
	v, err := loadVocabulary(wordFiles)
	if err != nil {
		panic(err) // the files are embedded, and tested
	}
	return v
})

func loadVocabulary(folder fs.FS) (*vocabulary, error) {
	v := &vocabulary{next: map[uint64]int32{}, nodes: make([]struct{ whole, stem sense }, 1)}
	names, _ := fs.Glob(folder, "words/*.txt") // fails only for a bad pattern
	for _, name := range names {
		data, err := fs.ReadFile(folder, name)
		if err == nil {
			err = v.addFile(norm.NFKC.String(string(data)))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return v, nil
}

func (v *vocabulary) addFile(text string) error {
	var meaning sense
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") || strings.TrimSpace(line) == "" {
			continue
		}
		if !isIndented(line) {
			var heading string
			heading, line, _ = strings.Cut(line, ":")
			meaning = 0
			for name := range strings.FieldsSeq(heading) {
				if senseNames[name] == 0 {
					return fmt.Errorf("no sense is called %q", name)
				}
				meaning |= senseNames[name]
			}
		}
		for phrase := range strings.SplitSeq(line, ",") {
			if phrase = strings.TrimSpace(phrase); phrase != "" {
				v.add(phrase, meaning)
			}
		}
	}
	return nil
}

func (v *vocabulary) add(phrase string, meaning sense) {
	phrase, isStem := strings.CutSuffix(phrase, "*")
	var node int32
	for _, r := range phrase {
		e := edge(node, fold(r))
		if node = v.next[e]; node == 0 {
			node = int32(len(v.nodes))
			v.next[e], v.nodes = node, append(v.nodes, struct{ whole, stem sense }{})
		}
	}
	if isStem {
		v.nodes[node].stem |= meaning
	} else {
		v.nodes[node].whole |= meaning
	}
}

// match returns the longest phrase that opens s: what it means, its length, and a number that identifies it.
func (v *vocabulary) match(s string) (meaning sense, length int, entry int32) {
	var node int32
	for i, r := range s {
		if node = v.next[edge(node, fold(r))]; node == 0 {
			break
		}
		end, n := i+utf8.RuneLen(r), v.nodes[node]
		if n.whole|n.stem == 0 {
			continue
		}
		rest := 0
		if inWord(r) {
			rest = wordLength(s[end:])
		}
		if rest == 0 {
			meaning, length, entry = n.whole|n.stem, end, node
		} else if n.stem != 0 {
			meaning, length, entry = n.stem, end+rest, node
		}
	}
	return meaning, length, entry
}

// fold drops what people leave out when they type: case, and the accents of Latin, Greek and Cyrillic letters.
func fold(r rune) rune {
	const lastAccented = 0x1fff
	switch {
	case r == '’':
		return '\''
	case r == 'ı':
		return 'i'
	case r >= utf8.RuneSelf && r <= lastAccented && unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic):
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return unicode.ToLower(r)
}

// unspaced are the scripts in which a phrase may start at any letter, since words touch or take prefixes.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Arabic,
}

// inWord reports whether r is part of a word that has to be matched from its start.
func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return r != 'ー' && !unicode.In(r, unspaced...) && (unicode.IsLetter(r) || unicode.IsMark(r))
}

// wordLength measures the rest of a word. A name such as Open-Widget is one word.
func wordLength(s string) int {
	for i, r := range s {
		if !inWord(r) && (r != '-' || i+1 == len(s) || s[i+1] < 'A' || s[i+1] > 'Z') {
			return i
		}
	}
	return len(s)
}
