package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/lazyregexp"
)

// A telltale is a pattern tried only on the text just after its keyword, since
// a regular expression over a whole padded payload would be too slow.
type telltale struct {
	intent, keyword string
	rest            *lazyregexp.Regexp
}

const (
	telltaleWindow = 160
	// maxTelltaleTries bounds the occurrences of one keyword that are examined.
	maxTelltaleTries = 256
)

var miners = strings.Fields(`xmrig xmr-stak minerd cpuminer cgminer bfgminer ethminer nbminer lolminer phoenixminer
	srbminer teamredminer nanominer ccminer kdevtmpfsi kinsing stratum+ stratum2+ minexmr supportxmr nanopool c3pool
	moneroocean hashvault xmrpool 2miners f2pool nicehash ethermine herominers unmineable minergate --donate-level cryptonight`)

var telltales = []telltale{
	tell(taxonomy.DenialOfService, "()", `\s*\{\s*[\w:.]+\s*\|\s*[\w:.]+\s*&\s*;?\s*\}`),
	tell(taxonomy.DenialOfService, "rm -",
		`(?:[\w-]* -)*[a-z-]*r[a-z]*(?: -[\w-]+)* (?:/(?:etc|var|home|app|usr|root|boot|bin|data)?|~|\$home)/?\*?(?:$|[\s'";&|)])`),
	tell(taxonomy.DenialOfService, "--no-preserve-root", ``),
	tell(taxonomy.DenialOfService, "mkfs", `\S* .*/dev/`),
	tell(taxonomy.DenialOfService, "of=/dev/", `(?:[shv]d|xvd|nvme)`),
	tell(taxonomy.DenialOfService, "kill -", `(?:9|kill|sigkill) -?1\b`),
	tell(taxonomy.DenialOfService, "dd if=/dev/", `(?:zero|u?random) of=\S+(?: bs=\w+)?\s*(?:$|['";&])`),
	tell(taxonomy.DenialOfService, "stress", `(?:-ng)? -`),
	tell(taxonomy.DenialOfService, "shutdown ", `(?:-[hrp]|now)\b`),
	tell(taxonomy.ReverseShell, "sh ", `[^;\n]*[<>]&?\s*/dev/(?:tcp|udp)/`),
	tell(taxonomy.ReverseShell, "<>/dev/", `(?:tcp|udp)/.*(?:\b(?:ba|da|z)?sh\b|while read)`),
	tell(taxonomy.ReverseShell, "nc ", netcatShell),
	tell(taxonomy.ReverseShell, "ncat ", netcatShell),
	tell(taxonomy.ReverseShell, "netcat ", netcatShell),
	tell(taxonomy.ReverseShell, "socat ",
		`[^;|\n]*(?:(?:tcp|ssl|udp).*(?:exec|system):|(?:exec|system):.*(?:tcp|ssl|udp))`),
	tell(taxonomy.ReverseShell, "sh -i", `[^;\n]*\|\s*(?:nc|ncat|netcat|telnet|openssl)\s`),
}

const netcatShell = `(?:[^;|\n]*\s)?(?:-[a-z]*[ec]|--(?:sh-)?exec)\s+['"]?(?:\S*/)?(?:(?:ba|da|z|a)?sh|cmd)\b`

func tell(intent, keyword, rest string) telltale {
	return telltale{intent, keyword, lazyregexp.New(`^(?:` + rest + `)`)}
}

// droppers fetch something and run it. Only the scan needs them, since it runs no shell.
var droppers = []telltale{
	tell(taxonomy.Download, "curl ", runsWhatItFetches), tell(taxonomy.Download, "wget ", runsWhatItFetches),
}

const runsWhatItFetches = `(?s).*(?:\|\s*(?:sudo +)?(?:\S*/)?(?:(?:ba|da|z|a)?sh|python3?|perl)\b|` +
	`[;&\n]\s*(?:chmod +(?:\w*\+x|[0-7]{3})|(?:ba)?sh +\S|\./\S))`

// A sighting is an intent, and the offset of the words that show it.
type sighting struct {
	intent string
	at     int
}

// sightings finds the intents that text shows by its words alone, whether or not it would run, each once.
// It asks afford for the bytes of each pattern that it tries.
func sightings(text string, signs []telltale, afford func(int) bool) (found []sighting) {
	// Folding only ASCII keeps the offsets.
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] |= 0x20
		}
	}
	text = string(lower)
	for _, miner := range miners {
		if at := strings.Index(text, miner); at >= 0 {
			found = append(found, sighting{taxonomy.Mining, at})
			break
		}
	}
	for _, t := range signs {
		if slices.ContainsFunc(found, func(s sighting) bool { return s.intent == t.intent }) {
			continue
		}
		if at := t.index(text, afford); at >= 0 {
			found = append(found, sighting{t.intent, at})
		}
	}
	return found
}

func (t telltale) index(text string, afford func(int) bool) int {
	rest := text
	for range maxTelltaleTries {
		before, after, ok := strings.Cut(rest, t.keyword)
		if !ok || !afford(telltaleWindow) {
			break
		}
		// The netcat keywords also end "rsync" and "func".
		inWord := t.keyword[0] == 'n' && before != "" && isWordRune(rune(before[len(before)-1]))
		if !inWord && t.rest.MatchString(after[:min(len(after), telltaleWindow)]) {
			return len(text) - len(after) - len(t.keyword)
		}
		rest = after
	}
	return -1
}
