package classify

import (
	"cmp"
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/shsyntax"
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
	intents = f.plainIntents()
	for _, d := range f.actions {
		commands = append(commands, d.commands()...)
		if address := d.address(); address != "" {
			indicators = append(indicators, address)
		}
		if intents = append(intents, d.sighted...); d.isSearched() {
			text := f.searchable(d)
			intents = append(intents, f.telltaleIntents(text)...)
			indicators = append(indicators, indicator.FindCredentials(text)...)
		}
	}
	if f.callsBack(slices.Contains(intents, taxonomy.ReverseShell)) {
		intents = append(intents, taxonomy.Callback)
	}
	if len(intents) == 0 {
		intents = []string{taxonomy.Probe}
	}
	return sorted(intents), sorted(commands), withoutHostsOfURLs(sorted(indicators))
}

// commands returns an action's command, or each line of its script.
func (d action) commands() (all []string) {
	if d.Kind != effect.Command {
		return nil
	}
	lines := []string{d.Subject}
	if d.script {
		lines = shsyntax.Lines(d.Subject)
	}
	for _, line := range lines {
		if !whollyUnknown(line) {
			all = append(all, shorten(line, maxEffectBytes))
		}
	}
	return all
}

// plainIntents returns those that the kinds of the actions show, but for callbacks.
func (f *findings) plainIntents() (found []string) {
	own := set{}
	rewritesCron := slices.ContainsFunc(f.actions, func(d action) bool { return d.isOnCron(effect.WriteFile) })
	for _, d := range f.actions {
		switch intent := d.intent(); {
		case intent == "" || intent == taxonomy.Callback:
		case d.Kind != effect.WriteFile && own[d.Subject], rewritesCron && d.isOnCron(effect.ReadFile):
			// To read or remove a file of one's own is no look at the host, and no damage.
		default:
			found = append(found, intent)
		}
		if d.Kind == effect.WriteFile && !hostpath.IsStartup(d.Subject) && !hostpath.IsSecret(d.Subject) {
			own[d.Subject] = true
		}
		if d.Kind == effect.Request && lists.ContainsAny(d.Subject, cloudKeys...) {
			found = append(found, taxonomy.CredentialTheft)
		}
	}
	return found
}

func (d action) isOnCron(kind effect.Kind) bool {
	return d.Kind == kind && strings.Contains(d.Subject, "/spool/cron/")
}

// callsBack reports whether some contact is more than the first half of a download or a reverse shell.
func (f *findings) callsBack(attached bool) bool {
	downloaded := set{}
	for _, d := range f.actions {
		if d.Kind == effect.Download {
			downloaded[d.Subject] = true
		}
	}
	return slices.ContainsFunc(f.actions, func(d action) bool {
		return isContact(d.Kind) && d.Detail != effect.Pool && !downloaded[d.Subject] &&
			(!attached || d.Kind == effect.Request)
	})
}

// isSearched leaves out most of what a command does, which has no words that the command lacks.
func (d action) isSearched() bool {
	if d.followed {
		return d.Kind == effect.Command || d.Kind == effect.Download || d.content != ""
	}
	return d.Kind != effect.Identify && d.Kind != effect.Sleep && d.Kind != effect.ReadEnv
}

// searchable returns an action's text. Past the limit it gives only its start, so that padding blinds nothing after it.
func (f *findings) searchable(d action) string {
	limit := maxParsedBytes
	if f.telltaleBytes > maxTelltaleBytes {
		limit, f.partial = maxScanWindow, true
	}
	text := shorten(d.Subject, limit) + "\n" + shorten(cmp.Or(d.content, d.Detail), limit)
	f.telltaleBytes += len(text)
	return text
}

func (f *findings) telltaleIntents(text string) []string {
	afford := func(bytes int) bool {
		f.telltaleBytes += bytes
		return f.telltaleBytes <= 2*maxTelltaleBytes
	}
	return lists.Map(sightings(text, telltales, afford), func(s sighting) string { return s.intent })
}

// address returns the indicator for what an action contacts, or "".
func (d action) address() string {
	switch {
	case !isContact(d.Kind) && d.Kind != effect.Download && d.Kind != effect.AttachShell:
		return ""
	case d.hostOnly:
		return indicator.Hostname(indicator.OfAddress(d.Subject))
	}
	return indicator.OfAddress(d.Subject)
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
		if d.Detail == effect.Pool {
			return taxonomy.Mining
		}
		return taxonomy.Callback
	case effect.ReadFile, effect.WriteFile, effect.ListFolder, effect.DeleteFile:
		return d.fileIntent()
	}
	return ""
}

// variableIntent spares the variables that any script expands, such as $HOME.
func (d action) variableIntent() string {
	switch {
	case d.Detail != effect.Expanded || lists.ContainsAny(strings.ToUpper(d.Subject), secretVariables...):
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
	case reads && hostpath.IsSecret(path), d.Kind == effect.ListFolder && seeksSecrets(d.Detail):
		return taxonomy.CredentialTheft
	case reads && hostpath.IsHost(path) && !hostpath.IsScratch(path), d.Kind == effect.ListFolder:
		return taxonomy.HostRecon
	}
	return ""
}

// seeksSecrets reports whether what find or grep looks for is a secret.
func seeksSecrets(wanted string) bool {
	return lists.ContainsAny(strings.ToUpper(wanted), secretVariables...) || strings.Contains(wanted, "sk-") ||
		slices.ContainsFunc(strings.Fields(wanted), func(name string) bool {
			return hostpath.IsSecret(strings.TrimRight(name, "*"))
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
