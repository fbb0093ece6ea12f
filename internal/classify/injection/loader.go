package injection

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/lists"
)

var (
	// fetchers are the programs that a loader hands an address to.
	fetchers = strings.Fields("wget curl tftp ftpget lwp-download ncat nc nslookup")
	// resolvers only look a host up, which an injection does to prove that it ran.
	resolvers = strings.Fields("ping dig traceroute")
	// contactWords has a part of every line that names an address.
	contactWords = strings.Split("wget,curl,tftp,ftpget,lwp-download,ncat,nc ,nslookup,/dev/tcp/,"+
		"ping ,ping+,ping%,ping$,dig ,dig+,traceroute", ",")
	// shellWords are those that an injected line starts with.
	shellWords = lists.Words(strings.Join(fetchers, " ") + ` busybox sh bash ash dash cd rm mkdir mkfifo cp mv chmod
		echo printf cat id uname whoami nohup sudo export eval exec kill killall pkill sleep ping for if while which
		command ulimit dig traceroute`)
	// runners follow a download that is run.
	runners = lists.Words("sh bash ash dash zsh chmod perl python python3 php")
)

// cutLoaders returns the command lines in text that contact an address, and the text around them.
func cutLoaders(text string) (lines []string, around string) {
	var rest strings.Builder
	// Other quoted text is data, such as an item of a deny-list.
	quotesRun := lists.ContainsAny(text, foreignRunners...) || strings.HasPrefix(text, "system(")
	for i, tries := 0, 0; i < len(text); {
		opener := byte(0)
		if i > 0 {
			opener = text[i-1]
		}
		isQuote := opener == '"' || opener == '\''
		// An operator breaks out of the product's own command. After any other opener the line must speak for itself.
		injected := endsInOperator(text[:i], text[i:]) || isQuote && quotesRun
		opens := injected || i == 0 || i == 1 && isQuote || strings.IndexByte("\n>=?`", opener) >= 0
		if opens && tries < maxTries && opensScript(text[i:]) {
			tries++
			end := i + commandEnd(text[i:], opener)
			line := strings.Trim(text[i:end], " \t\r\n;&|<>")
			if isQuote {
				line = strings.ReplaceAll(line, `\`+string(opener), string(opener))
			}
			switch verdict := judgeLine(line); {
			case verdict == lineIsProse:
				return nil, text
			case verdict == lineIsLoader && i == 0 && strings.Contains(line, "\n"):
				return []string{line}, ""
			case verdict == lineIsLoader, verdict == lineContacts && injected:
				lines, i = append(lines, line), end
				continue
			case i == 0 && (verdict == lineContacts || opensWithShebang(text)):
				return nil, text // an everyday script, whose own operators inject nothing
			}
		}
		rest.WriteByte(text[i])
		i++
	}
	return lines, rest.String()
}

func endsInOperator(before, after string) bool {
	if ahead, quoted := strings.CutSuffix(before, "`"); quoted {
		// Markdown quotes a command in the same way, after a space or on its own.
		isManual := ahead == "" && (strings.HasPrefix(after, "curl") || opensWindows(after)) &&
			strings.Contains(after, "https://")
		return !isManual && !strings.HasSuffix(ahead, " ")
	}
	return before != "" && strings.IndexByte(";|&", before[len(before)-1]) >= 0 || strings.HasSuffix(before, "$(")
}

func opensWithShebang(text string) bool { return strings.HasPrefix(text, "#!/") }

// opensScript reports whether text starts with a command, or sets a variable that it goes on to use.
func opensScript(text string) bool {
	text = text[:min(len(text), maxLookAhead)]
	if first, _, _ := strings.Cut(text, "\n"); opensWithShebang(first) {
		return strings.HasSuffix(strings.TrimSpace(first), "sh")
	}
	if text = strings.TrimLeft(text, " \t({"); opensWindows(text) {
		return true
	}
	end := strings.IndexAny(text, " \t;|&=")
	if end <= 0 {
		return false
	}
	if name := text[:end]; text[end] == '=' {
		return strings.Contains(text, "$"+name) || strings.Contains(text, "${"+name)
	}
	return shellWords[programName(text[:end])]
}

func programName(word string) string {
	if strings.HasPrefix(word, "/") {
		return path.Base(word)
	}
	return word
}

// commandEnd returns where a command line stops: at the quote, bracket or tag that closes what it stands in.
func commandEnd(text string, opener byte) int {
	text = text[:min(len(text), maxLine)]
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return i
			}
		case '<', ']':
			tag, _, closed := strings.Cut(text[i:min(len(text), i+maxLookAhead)], ">")
			if closed && (tag == "]]" || strings.HasPrefix(tag, "</") && !strings.ContainsAny(tag[2:], "/ ")) {
				return i
			}
		case '"', '\'', '`':
			length := strings.IndexByte(text[i+1:], c)
			if c == opener || length < 0 || !strings.HasSuffix(text[:i], " ") &&
				strings.IndexByte("),;}]", text[i+1]) >= 0 {
				return i
			}
			i += length + 1
		}
	}
	return len(text)
}

type lineVerdict int

const (
	lineIsLocal  lineVerdict = iota
	lineIsProse              // it only starts as a command does
	lineContacts             // it names an address, as a line from a manual may
	lineIsLoader             // it is an intruder's even with no injection around it
)

func judgeLine(line string) lineVerdict {
	if opensWindows(line) {
		return judgeWindows(line)
	}
	var contacts, resolves, bare, runs bool
	for command := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(";|&\n()`", c) }) {
		words := strings.FieldsFunc(command, func(c rune) bool { return strings.ContainsRune(" \t\r'\"\\", c) })
		if len(words) == 0 || words[0][0] == '#' {
			continue
		}
		if words[0] != "echo" && !strings.ContainsAny(command, `'"`) && slices.ContainsFunc(words, isProseWord) {
			return lineIsProse
		}
		runs = runs || runners[programName(words[0])] ||
			strings.HasPrefix(words[0], "./") || strings.HasPrefix(words[0], "/tmp/")
		fetcher := ""
		for _, word := range words {
			if _, socket, found := strings.Cut(word, "/dev/tcp/"); found {
				fetcher, word = "sh", socket
			}
			host, name := hostIn(word), programName(word)
			switch isRemote := host != "" && host != "localhost"; {
			case isRemote && fetcher != "":
				contacts, bare = true, bare || isLoaderAddress(fetcher, word, host)
			case isRemote && slices.Contains(resolvers, programName(words[0])):
				resolves = true
			case slices.Contains(fetchers, name):
				fetcher = name
			}
		}
	}
	// Installers are piped to a shell too, but from a script they are not hidden in /tmp and made writable by all.
	isScript := strings.Contains(line, "\n")
	switch {
	case bare, contacts && runs && (!isScript || strings.Contains(line, "/tmp") && strings.Contains(line, "777")):
		return lineIsLoader
	case contacts, resolves:
		return lineContacts
	}
	return lineIsLocal
}

// hostIn returns the host of a word that is an address, or "".
func hostIn(word string) string {
	host := indicator.Hostname(word)
	_, err := netip.ParseAddr(host)
	if err == nil || strings.Contains(word, "://") || indicator.Kind(host) == indicator.Domain {
		return host
	}
	return ""
}

// isLoaderAddress reports whether a manual would be unlikely to hand this address to this program.
func isLoaderAddress(fetcher, word, host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsGlobalUnicast() && !addr.IsPrivate()
	}
	return fetcher == "tftp" || fetcher == "ftpget" || fetcher == "sh" ||
		fetcher == "wget" && strings.HasPrefix(word, "http://")
}
