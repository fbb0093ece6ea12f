package classify

import (
	"net/netip"
	"slices"
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/shell"
	"antlion/internal/sim/shsyntax"
	"antlion/internal/text/lazyregexp"
	"antlion/internal/text/textfile"
)

var (
	shellShebang = lazyregexp.New(`^#![ \t]*/(?:[\w/]+/)?(?:env |busybox )?(?:ba|da|a|z|k)?sh\b.*\n`)
	// shellOneLiner opens a line that can only be shell: an inline script, or commands joined together.
	shellOneLiner = lazyregexp.New(`^(?:\w+=\S* +)*(?:/[\w/]+/)?(?:(?:ba|da|a|z)?sh +-\w*c +\S|` +
		`(?:for \w+ in|while) [^;]+; *do |` +
		`\(?(?:cd|mkdir|nohup|busybox|` + shellPrograms + `)(?: +[-/~$.'"\d][^;|&]*| +\w+://[^;|&]*)(?:;|&&|\|))`)
	shellQuoted = lazyregexp.New(`(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"`)
)

// tellingProbes are the first things that an intruder asks a host, and rarely all that a script does.
var tellingProbes = setOf("id whoami uname hostname ifconfig netstat /etc/passwd")

func withoutShebang(script string) string {
	return strings.TrimSpace(script[len(shellShebang.FindString(script)):])
}

// isWholeScript reports whether text is valid shell, which is then not taken for broken Python.
func isWholeScript(text string) bool {
	script := strings.TrimSpace(textfile.Tidy(text))
	if shellShebang.MatchString(script) {
		_, err := shsyntax.Parse(script)
		return err == nil
	}
	isScript, whole := shell.IsScript(script)
	return isScript && whole
}

// readScript reports whether text is a shell script, and takes it if it is an exploit.
func (e *examination) readScript(text string) bool {
	script := strings.TrimSpace(textfile.Tidy(text))
	body, marked := withoutShebang(script), shellShebang.MatchString(script)
	if marked && isOneCommandLine(body) {
		e.takeCommandLine(body, text)
		return true
	}
	whole := marked
	if !marked {
		var isScript bool
		if isScript, whole = shell.IsScript(body); !isScript || isOneCommandLine(strings.ReplaceAll(body, "\\\n", "")) {
			return false
		}
	}
	if trial := e.tryCommandLine(body, text); trial.alarms > 1 || trial.attacks(body) {
		trial.target, e.findings = e.target, trial
		return true
	}
	return whole
}

// readOneLiner takes a text that is only a shell line, if that serves an intruder.
func (e *examination) readOneLiner(text string) {
	line := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if len(line) <= maxEffectBytes && shellOneLiner.MatchString(line) && isOneCommandLine(line) &&
		len(e.intentsOf(line)) > 0 {
		e.takeCommandLine(line, text)
	}
}

// tryCommandLine returns what taking a command line would find.
func (e *examination) tryCommandLine(line, text string) *findings {
	trial := e.trial()
	trial.takeCommandLine(line, text)
	trial.finish()
	e.partial = e.partial || trial.partial
	return trial.findings
}

// intentsOf returns what a command line is after, which is nothing for a mere probe.
func (e *examination) intentsOf(line string) []string {
	intents, _, _ := e.tryCommandLine(line, line).summarize()
	return slices.DeleteFunc(intents, func(intent string) bool { return intent == taxonomy.Probe })
}

// attacks tells an intruder's script from an administrator's, which also lists folders, fetches and tidies up.
func (f *findings) attacks(script string) bool {
	intents, _, _ := f.summarize()
	if slices.Contains(intents, taxonomy.Mining) || slices.Contains(intents, taxonomy.ReverseShell) ||
		len(f.marks[taxonomy.EncodedPayload]) > 0 || len(f.telltaleIntents(script)) > 0 {
		return true
	}
	probes, lines := 0, 0
	for _, d := range f.actions {
		if d.isIntruders(intents) {
			return true
		}
		if tellingProbes[d.Subject] && (d.Kind == effect.Identify || d.Kind == effect.ReadFile) {
			probes++
		}
	}
	for line := range strings.Lines(script) {
		if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word != "" && word[0] != '#' && word != "echo" {
			lines++
		}
	}
	return probes > 0 && 2*probes >= lines || probes > 2 && 4*probes >= lines
}

// isIntruders reports whether one action gives away a script that has these intents.
func (d action) isIntruders(intents []string) bool {
	switch d.intent() {
	case taxonomy.CredentialTheft:
		return d.Kind == effect.ReadEnv && d.Subject == "" || d.Kind != effect.ReadEnv && !isProjectFile(d.Subject)
	case taxonomy.DenialOfService:
		// Scripts end their own process group, and clear folders below the top level.
		return d.Subject != "0" && (d.Kind != effect.DeleteFile || strings.LastIndexByte(d.Subject, '/') == 0)
	case taxonomy.Persistence:
		addsUser := d.Subject == "/etc/passwd" && d.content == ""
		return lists.ContainsAny(d.Subject, accessFiles...) && !addsUser ||
			lists.ContainsAny(d.content, "://", "/tmp/", "/dev/shm/")
	case taxonomy.HostRecon:
		return (d.Subject == "whoami" || d.Subject == "/etc/passwd") && slices.Contains(intents, taxonomy.Callback)
	case taxonomy.Download, taxonomy.Callback:
		address, err := netip.ParseAddr(indicator.Host(d.address()))
		bare := err == nil && address.IsGlobalUnicast() && !address.IsPrivate() && d.Kind != effect.Resolve
		return bare || d.Detail == effect.Run || indicator.CallbackService(d.address()) != "" ||
			lists.ContainsAny(d.Subject, cloudKeys...)
	}
	return false
}

// isProjectFile spots a file such as .env that is named from the working folder, as a project's own scripts do.
func isProjectFile(path string) bool {
	return !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "..")
}

func isOneCommandLine(line string) bool {
	return line != "" && line[0] != '#' && !strings.Contains(shellQuoted.ReplaceAllString(line, ""), "\n")
}

func (e *examination) takeCommandLine(line, text string) {
	e.commandLine, e.shape = true, nil
	e.alarms++
	command := effect.Effect{Kind: effect.Command, Subject: line}
	e.record(action{Effect: command, place: place{span: span{End: len(text)}}, script: true})
}
