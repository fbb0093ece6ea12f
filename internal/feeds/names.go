package feeds

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/capture"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/percent"
)

const (
	// maxNamesPerPayload bounds the URLs and hosts that one payload or run can put in a feed.
	maxNamesPerPayload = 32
	maxURLBytes        = 2048
)

// namesIn is the [ledger.Namer]. It returns the URLs and hosts among indicators, and the URLs' hosts.
func namesIn(indicators, ranWith []string) (names []string) {
	for _, value := range taxonomy.Shareable(capture.Run{Intents: ranWith, Indicators: indicators}).Indicators {
		for _, name := range []string{publishableURL(value), indicator.Host(value)} {
			if isHostOrURL(name) && len(names) < maxNamesPerPayload && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func isHostOrURL(value string) bool {
	kind := indicator.Kind(value)
	return kind != indicator.None && kind != indicator.SSHKey && !kind.IsWallet()
}

// publishableURL returns a URL without its user and password, and with its scheme
// and host in lower case. It returns "" for what is not a URL or is unfit for a feed.
func publishableURL(value string) string {
	if indicator.Kind(value) != indicator.URL || len(value) > maxURLBytes ||
		strings.ContainsFunc(value, func(r rune) bool { return r == utf8.RuneError || unicode.IsSpace(r) || !unicode.IsPrint(r) }) {
		return ""
	}
	scheme, authority, rest := splitURL(value)
	if strings.Contains(authority, `\`) { // parsers disagree on its host
		return ""
	}
	return strings.ToLower(scheme+"://"+authority[strings.LastIndexByte(authority, '@')+1:]) + rest
}

func splitURL(url string) (scheme, authority, rest string) {
	scheme, authority, _ = strings.Cut(url, "://")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		return scheme, authority[:end], authority[end:]
	}
	return scheme, authority, ""
}

// hasPath reports whether a URL leads anywhere but to its host's front page.
func hasPath(url string) bool {
	_, _, rest := splitURL(url)
	if end := strings.IndexAny(rest, "?#;"); end >= 0 {
		rest = rest[:end]
	}
	rest = path.Clean("/" + strings.ReplaceAll(percent.Decode(rest), `\`, "/"))
	return strings.Trim(rest, "/*. ") != "" && !strings.HasPrefix(rest, "/index.")
}
