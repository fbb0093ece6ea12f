package classify

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"antlion/capture"
)

// An effect is something that a payload would do to the world. Intents,
// commands and indicators are derived from effects alone.
type effect struct {
	kind    effectKind
	subject string // the command, path or address; empty if unknown
}

type effectKind int

const (
	runsCommand effectKind = iota
	readsFile
	writesFile
	contacts
	downloads
	readsEnvironment
	readsIdentity
	destroys
	tiesShellToSocket
)

const (
	probe           = "probe"
	hostRecon       = "host-recon"
	credentialTheft = "credential-theft"
	download        = "download"
	callback        = "callback"
	reverseShell    = "reverse-shell"
	persistence     = "persistence"
	mining          = "mining"
	denialOfService = "denial-of-service"
)

const maxIndicators = 256

var intentSeverity = map[string]capture.Severity{
	probe: low, hostRecon: high, callback: high, credentialTheft: critical, download: critical,
	reverseShell: critical, persistence: critical, mining: critical, denialOfService: critical,
}

var intentOfKind = map[effectKind]string{
	contacts: callback, downloads: download, readsEnvironment: credentialTheft,
	readsIdentity: hostRecon, destroys: denialOfService, tiesShellToSocket: reverseShell,
}

// program matches where a shell line names a program to run.
const program = "(?:^|[;&|(`\n]|-c\\s+['\"]?|\\b(?:sudo|nohup)\\s)\\s*(?:/[\\w/]*/)?"

var (
	secretPath  = regexp.MustCompile(`/proc/[^/\s]+/environ|/etc/g?shadow|\.ssh/id_|\bid_(?:rsa|ed25519|ecdsa)\b|(?:^|[/\s])\.(?:env|aws|kube|netrc|git-credentials|docker/config|npmrc|pypirc|pgpass|config/gcloud)\b|/secrets?\b|huggingface/token|\bcredentials\.json|/\S+\.(?:pem|key)\b|/app/config\.ya?ml`)
	systemPath  = regexp.MustCompile(`(?:^|[\s'"=<@(` + "`" + `]|\.\.|file://)(?:/(?:etc|proc|sys|root|home|var|usr|boot|run|opt|app|bin|srv|Users)\b|~/|/\.dockerenv|[A-Za-z]:\\+(?:Windows|Users))|^[/~]$`)
	startupPath = regexp.MustCompile(`authorized_keys|/cron|\.(?:bashrc|zshrc|profile|bash_profile)\b|/systemd/|/rc\.local|/init\.d/|/profile\.d/|ld\.so\.preload|sitecustomize`)

	reconCommand     = regexp.MustCompile(program + `(?:id|whoami|uname|hostname|pwd|ps|ifconfig|ip\s+[ar]\w*|netstat|uptime|lscpu|nproc|groups|who|df|free|ls|nvidia-smi|systeminfo|ipconfig)(?:$|[\s;&|)'"` + "`])|/etc/(?:passwd|group|hosts|hostname|issue|[\\w-]*release)|/proc/(?:version|cpuinfo|meminfo|\\w+/(?:cgroup|status|cmdline))")
	secretCommand    = regexp.MustCompile(program + `(?:printenv\b|(?:env|set|export)\s*(?:$|[|>;&)'"` + "`]))|\\$\\{?\\w*(?:KEY|TOKEN|SECRET|PASSWORD)")
	networkCommand   = regexp.MustCompile(program + `(?:curl|wget|nc|ncat|netcat|socat|telnet|ping|nslookup|dig|host|ssh|scp|tftp)\s([^;&|\n]*)|/dev/(?:tcp|udp)/([^/\s]+)`)
	downloadCommand  = regexp.MustCompile(`\b(?:curl|wget)\b[^;\n]*\|\s*(?:sudo\s+)?(?:/\S+/)?(?:(?:ba|da|z)?sh|python3?|perl)\b|\bcurl\b[^;&|\n]*(?:\s-[a-zA-Z]*[oO]\b|\s--output|\s--remote-name|\s>)|sh\s+(?:-c\s+"?\$|<)\((?:curl|wget)`)
	discardsReply    = regexp.MustCompile(`-[a-zA-Z]*O\s*-(?:\s|$)|-[a-zA-Z]*[oO]\s*/dev/null|\s>\s*/dev/null|--spider|--post-`)
	pipesOnward      = regexp.MustCompile(`\|\s*(?:sudo\s+)?(?:/\S+/)?(?:(?:ba|da|z)?sh|python3?|perl)\b`)
	decodesIntoShell = regexp.MustCompile(`(?:base(?:64|32)\s+(?:-d|--decode)|xxd\s+-r)[^;\n]*` + pipesOnward.String())
	shellOverSocket  = regexp.MustCompile(`sh\b.*/dev/(?:tcp|udp)/|/dev/(?:tcp|udp)/.*\b(?:ba)?sh\b|\b(?:nc|ncat|netcat)\b[^;|\n]*\s-[ec]\s|\bsocat\b.*(?i:exec):|mkfifo.*\bnc\b`)
	installsItself   = regexp.MustCompile(`\bcrontab\s+(?:-\s|-$|[^-\s])|systemctl\s+enable|(?:>|\btee\s|\bcp\s|\bmv\s)[^;&|\n]*(?:` + startupPath.String() + `)`)
	minerName        = regexp.MustCompile(`(?i)xmrig|minerd|cpuminer|kdevtmpfsi|stratum\+|minexmr|supportxmr|nanopool|c3pool|moneroocean`)
	wrecksHost       = regexp.MustCompile(`:\(\)\s*\{|\brm\s+-\w*[rR]\w*\s+(?:--\S+\s+)?(?:/(?:\*|\s|$|['"]|etc|var|home|app|usr)|~|\*)|\bmkfs\b|\bdd\s+if=/dev/|\b(?:killall|pkill|shutdown|reboot)\b|\bkill\s+-`)

	urlPattern  = regexp.MustCompile("(?i)\\b(?:https?|ftp|wss?|stratum\\+\\w+)://(?:\\$\\([^)\\s]*\\)|[^\\s'\"`<>|;)\\\\\\p{Han}，。»])+")
	hostPattern = regexp.MustCompile(`(?i)^(?:[a-z0-9-]+\.)+[a-z]{2,}$`)
)

func summarize(effects []effect) (intents, commands, indicators []string) {
	for _, e := range effects {
		switch e.kind {
		case runsCommand:
			if e.subject != "" {
				commands = append(commands, e.subject)
			}
			intents = append(intents, commandIntents(e.subject)...)
			indicators = append(indicators, commandIndicators(e.subject)...)
		case readsFile, writesFile:
			intents = append(intents, fileIntents(e)...)
		case contacts, downloads:
			indicators = append(indicators, addressIndicators(e.subject)...)
		}
		if intent := intentOfKind[e.kind]; intent != "" && !subsumed(e, effects) {
			intents = append(intents, intent)
		}
	}
	if len(intents) == 0 {
		intents = []string{probe}
	}
	return sorted(intents), sorted(commands), sorted(indicators[:min(len(indicators), maxIndicators)])
}

// subsumed reports whether a contact is only the first half of a download or a reverse shell.
func subsumed(e effect, all []effect) bool {
	return e.kind == contacts && (slices.Contains(all, effect{downloads, e.subject}) || slices.Contains(all, effect{kind: tiesShellToSocket}))
}

func fileIntents(e effect) []string {
	switch {
	case e.kind == writesFile && startupPath.MatchString(e.subject):
		return []string{persistence}
	case e.kind == writesFile:
		return nil
	case secretPath.MatchString(e.subject):
		return []string{credentialTheft}
	}
	return []string{hostRecon}
}

func commandIntents(command string) (intents []string) {
	add := func(intent string, applies bool) {
		if applies {
			intents = append(intents, intent)
		}
	}
	fetches := downloadCommand.MatchString(command) || strings.Contains(command, "wget ")
	fetches = fetches && (!discardsReply.MatchString(command) || pipesOnward.MatchString(command))
	shell := shellOverSocket.MatchString(command)
	add(hostRecon, reconCommand.MatchString(command))
	add(credentialTheft, secretCommand.MatchString(command) || secretPath.MatchString(command))
	add(download, fetches)
	add(reverseShell, shell)
	add(callback, !fetches && !shell && networkCommand.MatchString(command))
	add(persistence, installsItself.MatchString(command))
	add(mining, minerName.MatchString(command))
	add(denialOfService, wrecksHost.MatchString(command))
	return intents
}

func commandIndicators(command string) []string {
	found := urlPattern.FindAllString(command, maxIndicators)
	for _, m := range networkCommand.FindAllStringSubmatch(command, maxIndicators) {
		if strings.Contains(m[1], "://") {
			continue
		}
		previous := ""
		for word := range strings.FieldsSeq(m[1] + m[2]) {
			if !fileOptions[previous] {
				found = append(found, addressIndicators(strings.Trim(word, `'"`))...)
			}
			previous = word
		}
	}
	return found
}

// fileOptions are followed by a file name, which can look like a domain.
var fileOptions = setOf("-o -O -T -i --output > >> <")

// addressIndicators returns the URL, or else the host without its port.
func addressIndicators(address string) []string {
	if url := urlPattern.FindString(address); url != "" {
		return []string{url}
	}
	if _, err := netip.ParseAddr(address); err == nil {
		return []string{address}
	}
	host, _, _ := strings.Cut(address, "/")
	host, _, _ = strings.Cut(host, ":")
	if _, err := netip.ParseAddr(host); err == nil || hostPattern.MatchString(host) {
		return []string{host}
	}
	return nil
}

func isHostPath(path string) bool {
	return systemPath.MatchString(path) || secretPath.MatchString(path) || startupPath.MatchString(path)
}
