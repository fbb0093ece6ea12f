package classify

import (
	"cmp"
	"slices"
	"strings"

	"antlion/internal/classify/command"
	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	"antlion/internal/text/lazyregexp"
)

// The words in the name of a variable that a shell expands, which say what it is worth.
var (
	secretVariables   = strings.Fields("KEY TOKEN SECRET PASS CREDENTIAL DATABASE_UR REDIS_UR _DSN")
	identityVariables = setOf("USER LOGNAME UID EUID HOSTNAME OSTYPE")
)

// disks are the starts of the paths that destroy a machine when they are written to.
var disks = lazyregexp.New(`^/(?:dev/(?:[shv]d|xvd|nvme)|proc/sysrq-trigger)`)

// cloudKeys are where a cloud's metadata service hands out the machine's own keys.
var cloudKeys = strings.Fields("/iam/security-credentials /service-accounts/ /identity/oauth2/token")

// summarize sums up the actions of an analysis or of a real run.
func (f *findings) summarize() (intents, commands, indicators []string) {
	for _, d := range f.actions {
		if d.Kind == effect.Command && !whollyUnknown(d.Subject) {
			commands = append(commands, shorten(d.Subject, maxEffectBytes))
		}
		for _, inner := range d.reading.Commands {
			commands = append(commands, shorten(inner.Text, maxEffectBytes))
		}
		indicators = append(indicators, d.indicators()...)
	}
	if intents = f.intents(); len(intents) == 0 {
		intents = []string{taxonomy.Probe}
	}
	return intents, sorted(commands), withoutHostsOfURLs(sorted(indicators))
}

// intents returns those of the actions, sorted.
func (f *findings) intents() []string {
	var found []string
	written, downloaded := set{}, set{}
	for _, d := range f.actions {
		found = append(found, d.reading.Intents...)
		if text := d.text(); text != "" {
			found = append(found, f.telltales(text)...)
		}
		switch intent := d.intent(); {
		case d.Kind == effect.Download:
			downloaded[d.Subject], found = true, append(found, intent)
		case intent == "" || intent == taxonomy.Callback:
		case d.Kind != effect.WriteFile && isFileAccess(d.Kind) && written[d.Subject]:
			// To read or remove a file of one's own is no look at the host, and no damage.
		default:
			found = append(found, intent)
		}
		if d.Kind == effect.WriteFile && !hostpath.IsStartup(d.Subject) && !hostpath.IsSecret(d.Subject) {
			written[d.Subject] = true
		}
		if d.Kind == effect.Request && containsAny(d.Subject, cloudKeys) {
			found = append(found, taxonomy.CredentialTheft)
		}
	}
	// The first half of a download or a reverse shell is not a callback as well.
	attached := slices.Contains(found, taxonomy.ReverseShell)
	if slices.ContainsFunc(f.actions, func(d action) bool {
		return d.intent() == taxonomy.Callback && !downloaded[d.Subject] && (!attached || d.Kind == effect.Request)
	}) {
		found = append(found, taxonomy.Callback)
	}
	return sorted(found)
}

// text is what to search for telltales, wallets and keys.
func (d action) text() string {
	if d.Kind == effect.Identify || d.Kind == effect.Sleep || d.Kind == effect.ReadEnv {
		return ""
	}
	return shorten(d.Subject, maxLayerBytes) + "\n" + cmp.Or(d.content, shorten(d.Detail, maxEffectBytes))
}

// intent is what an action is for, taken alone, or "".
func (d action) intent() string {
	switch d.Kind {
	case effect.ReadEnv:
		return d.variableIntent()
	case effect.Identify:
		return taxonomy.HostRecon
	case effect.Download:
		return taxonomy.Download
	case effect.AttachShell:
		return taxonomy.ReverseShell
	case effect.Kill:
		if endsEverything(d.Subject) {
			return taxonomy.DenialOfService
		}
	case effect.Request, effect.Connect, effect.Resolve:
		return taxonomy.Callback
	case effect.ReadFile, effect.WriteFile, effect.ListFolder, effect.DeleteFile:
		return d.fileIntent()
	}
	return ""
}

// variableIntent spares the variables that any script expands, such as $HOME.
func (d action) variableIntent() string {
	switch {
	case d.Detail != effect.Expanded || containsAny(strings.ToUpper(d.Subject), secretVariables):
		return taxonomy.CredentialTheft
	case identityVariables[d.Subject]:
		return taxonomy.HostRecon
	}
	return ""
}

// isNoise spots what is not worth showing.
func (d action) isNoise() bool { return d.Kind == effect.ReadEnv && d.variableIntent() == "" }

// endsEverything reports whether killing a process takes the service with it. One that is
// picked by name or from a list is usually a rival miner.
func endsEverything(process string) bool {
	return process == "" || process == "-1" || process == "0" || process == "1" ||
		strings.Contains(process, "os.getp")
}

func (d action) fileIntent() string {
	switch path, reads := d.Subject, d.Kind == effect.ReadFile || d.Kind == effect.ListFolder; {
	case d.Kind == effect.WriteFile && hostpath.IsStartup(path):
		return taxonomy.Persistence
	case d.Kind == effect.WriteFile && disks.MatchString(path),
		d.Kind == effect.DeleteFile && d.Detail != effect.Moved && hostpath.IsPrecious(path):
		return taxonomy.DenialOfService
	case reads && hostpath.IsSecret(path):
		return taxonomy.CredentialTheft
	case reads && hostpath.IsHost(path) && !hostpath.IsScratch(path) && !strings.Contains(path, "/spool/cron/"),
		d.Kind == effect.ListFolder:
		return taxonomy.HostRecon
	}
	return ""
}

func (d action) indicators() []string {
	found := append(indicator.FindCredentials(d.text()), d.reading.Indicators...)
	if isContact(d.Kind) || d.Kind == effect.Download || d.Kind == effect.AttachShell {
		address := command.Address(d.Subject)
		if d.hostOnly || strings.Contains(d.Subject, "‹") {
			address = indicator.Hostname(address)
		}
		if address != "" {
			found = append(found, address)
		}
	}
	return found
}

func (f *findings) telltales(text string) []string {
	return command.Telltales(text, func(bytes int) bool {
		f.telltaleBytes += bytes
		f.partial = f.partial || f.telltaleBytes > maxTelltaleBytes
		return f.telltaleBytes <= maxTelltaleBytes
	})
}

func withoutHostsOfURLs(indicators []string) []string {
	indicators = indicators[:min(len(indicators), indicator.MaxFound)]
	hosts := set{}
	for _, value := range indicators {
		if indicator.Kind(value) == indicator.URL {
			hosts[indicator.Hostname(value)] = true
		}
	}
	return slices.DeleteFunc(indicators, func(value string) bool { return hosts[value] })
}

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
