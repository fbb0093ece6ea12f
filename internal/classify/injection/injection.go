// Package injection finds the shell and the JNDI lookups that exploits for other products carry.
//
// [Find] cuts them out of a value by its words alone. What the shell does is for the classifier to evaluate.
package injection

import (
	"encoding/base64"
	"html"
	"slices"
	"strings"
	"unicode"

	"antlion/internal/classify/signature"
	"antlion/internal/lists"
	"antlion/internal/text/lazyregexp"
	"antlion/internal/text/percent"
)

const (
	// maxText bounds a value that is read, and maxLine a command line in it.
	maxText = 256 << 10
	maxLine = 8 << 10
	// maxLookAhead bounds what is read to tell a command or a tag.
	maxLookAhead = 200
	// maxTries bounds the command lines, the lookups and the encoded texts that are tried in one value.
	maxTries = 32
	// minSentence is how many words in a row make prose.
	minSentence = 3
)

// An Injection is what a value has for another product to run or fetch.
type Injection struct {
	// Lines are shell that contacts an address, and Decoded the same from base64.
	Lines, Decoded []string
	// Windows are loaders for cmd or PowerShell.
	Windows []WindowsLine
	// Lookups are the addresses of JNDI lookups.
	Lookups []string
	// Around is the rest of the value.
	Around string
	// Foreign says that the rest is PHP, JavaScript or Java that starts a shell, or stands around a lookup.
	Foreign bool
	// Script says that the value is a script of several lines, with nothing around it.
	Script bool
}

var (
	// encodedLoaders are "wget", "curl" and "/dev/tcp" in base64, at each of its three alignments.
	encodedLoaders = strings.Fields("d2dld dnZXQ 3Z2V0 Y3Vyb N1cmw jdXJs L2Rldi90Y3 9kZXYvdGNw vZGV2L3Rjc")
	base64Run      = lazyregexp.New(`(?:[\w/]*/(?i:base64)/)?([\w+/-]{16,}=*)`)
	jndiLookup     = lazyregexp.New(`(?i)\$\{jndi:(\w+://(?:\$\{[^{}]*\}|[^\s{}])+)\}`)
	innerLookup    = lazyregexp.New(`\$\{([^{}]*)\}`)
	bracedCommand  = lazyregexp.New(`\{(?:wget|curl|busybox),[^{}]*\}`)
	// foreignRunners are how PHP, Node and Java start a shell.
	foreignRunners = strings.Fields("<?php <?= shell_exec( passthru( child_process getRuntime() ProcessBuilder #cmd=")
	spacesInShell  = strings.NewReplacer("${IFS}", " ", "$IFS$9", " ", "$IFS$1", " ", "$IFS", " ")
)

// Find reports false for a value that holds none, or that is prose or a document. Most cost it a few searches.
func Find(text string) (found Injection, ok bool) {
	hasLookup, hasEncoded := strings.Contains(text, "${"), lists.ContainsAny(text, encodedLoaders...)
	if len(text) > maxText ||
		!hasLookup && !hasEncoded && !lists.ContainsAny(text, contactWords...) && !mayBeWindows(text) ||
		opensAsSentence(text) || isDocument(text) {
		return found, false
	}
	around := text
	if hasLookup {
		around = jndiLookup.ReplaceAllStringFunc(signature.ResolveLookups(text), func(lookup string) string {
			address := lookup[len("${jndi:") : len(lookup)-1]
			if len(found.Lookups) < maxTries {
				found.Lookups = append(found.Lookups, innerLookup.ReplaceAllString(address, "‹$1›"))
			}
			return ""
		})
	}
	if found.Lookups == nil {
		found.Lines, around = cutLoaders(withSpaces(text))
	}
	if hasEncoded && found.Lines == nil {
		found.Decoded = encodedLines(text)
	}
	ok = len(found.Lines)+len(found.Decoded)+len(found.Lookups) > 0
	found.Lines = slices.DeleteFunc(found.Lines, func(line string) bool {
		isWindows := opensWindows(line)
		if isWindows {
			found.Windows = append(found.Windows, readWindows(line))
		}
		return isWindows
	})
	found.Script = around == "" && len(found.Lines) == 1 && strings.Contains(found.Lines[0], "\n")
	found.Around, found.Foreign = around, found.Lookups != nil || lists.ContainsAny(around, foreignRunners...)
	return found, ok && !hasSentence(around)
}

// withSpaces undoes the ways in which a command is fitted into a URL or into XML.
func withSpaces(text string) string {
	lower := strings.ToLower(text)
	spacedBy := func(space string) bool {
		for _, name := range slices.Concat(fetchers, resolvers, windowsPrograms) {
			if strings.Contains(lower, name+space) || strings.Contains(lower, name+".exe"+space) {
				return true
			}
		}
		return false
	}
	if spacedBy("+") {
		text = strings.ReplaceAll(text, "+", " ")
	}
	if spacedBy("%20") || spacedBy("%09") || strings.Contains(text, "%3A%2F%2F") {
		text = percent.Decode(text)
	}
	if strings.Contains(text, "</") {
		text = html.UnescapeString(text)
	}
	if spacedBy(",") {
		text = bracedCommand.ReplaceAllStringFunc(text, strings.NewReplacer(",", " ", "{", "", "}", "").Replace)
	}
	return spacesInShell.Replace(text)
}

func encodedLines(text string) (lines []string) {
	for _, run := range base64Run.FindAllStringSubmatch(text, maxTries) {
		if !lists.ContainsAny(run[1], encodedLoaders...) {
			continue
		}
		standard := strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(run[1])
		decoded, _ := base64.RawStdEncoding.DecodeString(standard) // what is cut short still counts
		if inner, around := cutLoaders(withSpaces(string(decoded))); !hasSentence(around) {
			lines = append(lines, inner...)
		}
	}
	return lines
}

// opensAsSentence reports whether text starts with a word that is no part of a command or a field.
func opensAsSentence(text string) bool {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return false
	}
	first, rest := text[:end], strings.TrimSpace(text[end:])
	return isPlainWord(first) && !shellWords[first] && !valueWords[first] && !opensWindows(text) &&
		!strings.ContainsAny(rest[:1], ";|&") && !strings.HasPrefix(rest, "$(")
}

var valueWords = lists.Words("Bearer Basic var let const try")

// isDocument reports whether text is Markdown or HTML, or has lines and is neither markup nor a script.
func isDocument(text string) bool {
	text = strings.TrimSpace(text)
	return lists.ContainsAny(text, "```", "<code", "<pre") ||
		strings.Count(text, "\n") > 1 && !strings.ContainsAny(text[:1], "<{(;") && !opensScript(text) &&
			!lists.ContainsAny(text, foreignRunners...)
}

// hasSentence reports whether there is prose in what surrounds an injection.
func hasSentence(around string) bool {
	run := 0
	for word := range strings.FieldsSeq(around) {
		switch plain := isPlainWord(word); {
		case isProseWord(word):
			return true
		case plain && unicode.IsLower(rune(word[0])) && !shellWords[word]:
			if run++; run == minSentence {
				return true
			}
		default:
			run = 0
		}
	}
	return false
}

func isPlainWord(word string) bool {
	word = strings.TrimRight(word, ".,:?!")
	return word != "" && word[0] != '\'' &&
		!strings.ContainsFunc(word, func(c rune) bool { return !unicode.IsLetter(c) && c != '\'' })
}

var proseWords = lists.Words("the this that what is are it you your does how why please explain means installs to")

// isProseWord reports whether one word is enough to show prose.
func isProseWord(word string) bool {
	bare := strings.ToLower(strings.TrimRight(word, ".,:!"))
	return isPlainWord(word) && (proseWords[bare] || strings.HasSuffix(word, "?")) ||
		strings.ContainsFunc(word, func(c rune) bool { return c > unicode.MaxLatin1 && unicode.IsLetter(c) })
}
