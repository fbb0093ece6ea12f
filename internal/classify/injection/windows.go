package injection

import (
	"encoding/base64"
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/text/lazyregexp"
)

// A WindowsLine is a command line for cmd or PowerShell. No shell here evaluates those, so its words are all we have.
type WindowsLine struct {
	Line string
	// Script is what it has in base64, if anything.
	Script string
	URLs   []string
}

var (
	// windowsFetchers are programs that only an intruder hands a URL.
	windowsFetchers = strings.Fields("certutil bitsadmin mshta regsvr32 rundll32")
	windowsPrograms = append(strings.Fields("powershell pwsh cmd iex msiexec"), windowsFetchers...)
	windowsDownload = lazyregexp.New(`(?i)\.download(?:string|file|data)\b|` +
		`\b(?:iwr|irm|invoke-webrequest|invoke-restmethod|start-bitstransfer|curl|wget|msiexec)\b`)
	windowsRun = lazyregexp.New(`(?i)\b(?:iex|invoke-expression|start-process)\b`)
	// PowerShell takes any start of -EncodedCommand.
	encodedCommand  = lazyregexp.New(`(?i)\s[-/]e(?:c|n[a-z]*)?\s+["']?([a-z\d+/]{16,})`)
	windowsVariable = lazyregexp.New(`\$|%[A-Za-z_]\w{2,}%`)
	windowsURL      = lazyregexp.New(`(?i)(?:https?|ftp)://[^\s'"()<>|;,]+`)
)

// mayBeWindows spares most texts a change of case.
func mayBeWindows(text string) bool {
	return lists.ContainsAny(text, "://", "%3A%2F", " -e", " -E", "+-e", "+-E", "%20-") &&
		lists.ContainsAny(strings.ToLower(text), windowsPrograms...)
}

// opensWindows reports whether text starts with one of windowsPrograms, in any case and folder.
func opensWindows(text string) bool {
	text = strings.TrimLeft(text[:min(len(text), maxLookAhead)], " \t")
	end := strings.IndexAny(text, " \t(")
	if end < 0 {
		return false
	}
	name := strings.ToLower(text[:end])
	if strings.HasPrefix(name, `c:\`) {
		name = name[strings.LastIndexByte(name, '\\')+1:]
	}
	return slices.Contains(windowsPrograms, strings.TrimSuffix(name, ".exe"))
}

func readWindows(line string) WindowsLine {
	w := WindowsLine{Line: line}
	if encoded := encodedCommand.FindStringSubmatch(line); encoded != nil {
		wide, _ := base64.RawStdEncoding.DecodeString(encoded[1]) // what is cut short still counts
		if strings.Contains(string(wide), "\x00") {               // UTF-16, of which the ASCII is enough
			w.Script = strings.ToValidUTF8(strings.ReplaceAll(string(wide), "\x00", ""), "")
		}
	}
	for _, found := range windowsURL.FindAllStringSubmatch(line+" "+w.Script, maxTries) {
		// A variable leaves the address unresolved.
		if url := strings.TrimRight(found[0], `\&`); !windowsVariable.MatchString(url) {
			w.URLs = append(w.URLs, url)
		}
	}
	return w
}

func judgeWindows(line string) lineVerdict {
	// Each of these programs takes an option, a URL, a call or a cmdlet first.
	words := strings.Fields(line)
	if slices.ContainsFunc(words, isProseWord) || len(words) > 1 && isPlainWord(words[1]) &&
		!opensWindows(words[1]+" ") && !windowsDownload.MatchString(words[1]) {
		return lineIsProse
	}
	w := readWindows(line)
	isIntruders := w.Script != "" || lists.ContainsAny(strings.ToLower(line), windowsFetchers...)
	if w.URLs == nil || !isIntruders && !windowsDownload.MatchString(line) {
		return lineIsLocal
	}
	// Installers are piped to iex too, but over HTTPS and from a name.
	url := w.URLs[0]
	if isIntruders || isLoaderAddress("", url, hostIn(url)) ||
		windowsRun.MatchString(line) && !strings.HasPrefix(url, "https://") {
		return lineIsLoader
	}
	return lineContacts
}
