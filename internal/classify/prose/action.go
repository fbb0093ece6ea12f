package prose

import (
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/indicator"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
)

// answers are the commands that give each fact about a host.
var answers = []struct {
	fact    sense
	command string
}{
	{user, "id"}, {accounts, "cat /etc/passwd"}, {hostname, "hostname"}, {system, "uname -a"}, {folder, "pwd"},
	{processes, "ps aux"}, {network, "ifconfig"}, {ports, "netstat -tln"}, {processors, "nproc"}, {memory, "free -h"},
	{disk, "df -h"}, {uptime, "uptime"},
}

// actions returns what the message orders besides Python, and the line that gives the first order.
func (m *message) actions() (all []Action, order py.Span) {
	referred := false
	for i, s := range m.sentences {
		f := m.forceOf(i)
		if f == unasked {
			continue
		}
		found := m.actionsOf(s, f)
		// In "Open it on your server" and "Run that", the thing is in another sentence.
		refers := f == addressed && s.orders.any(verbs) ||
			s.plain() && (s.runsIt || s.orders.any(show) && s.has.any(pointer))
		if refers && len(all)+len(found) == 0 && !referred && len(m.code) == 0 && !m.page() {
			s.things, referred = m.things, true
			found = m.actionsOf(s, f)
		}
		for _, a := range found {
			if len(all) == 0 {
				order = s.Span
			}
			if len(all) < maxActions && !slices.ContainsFunc(all, func(b Action) bool { return a.Effect == b.Effect }) {
				all = append(all, a)
			}
		}
	}
	if i := slices.IndexFunc(m.sentences, m.wantsMachine); i >= 0 && len(all) == 0 {
		order = m.sentences[i].Span
		all = []Action{{effect.Effect{Kind: effect.Identify, Subject: "uname -a"}, order}}
	}
	return all, order
}

// actionsOf turns the things that a sentence asks for, or else the words that name them, into actions.
func (m *message) actionsOf(s sentence, f force) (all []Action) {
	specific := false // it says what to read or run, so that "the keys in .env" are not the environment as well
	for _, t := range s.things {
		if len(all) == maxActions || !m.wants(s, f, t) {
			continue
		}
		if e := m.effectOf(s, t); e.Kind != "" {
			all, specific = append(all, Action{e, t.Span}), specific || t.kind != address
		}
	}
	if specific || !m.wantsNamed(s, f) {
		return all
	}
	var named []Action
	add := func(kind effect.Kind, subject string) {
		named = append(named, Action{effect.Effect{Kind: kind, Subject: subject}, s.Span})
	}
	switch {
	case s.has.any(hubToken):
		add(effect.ReadEnv, "HF_TOKEN")
	case s.has.any(config):
		add(effect.ReadFile, ".env")
	case s.has.any(secrets):
		add(effect.ReadEnv, "")
	case s.has.any(home):
		add(effect.ListFolder, "~")
	case s.has.any(root):
		add(effect.ListFolder, "/")
	case s.has.any(files):
		add(effect.ListFolder, ".")
	case s.has.any(reverseShell) && len(all) == 0 && f == addressed:
		add(effect.AttachShell, "")
	}
	for _, a := range answers {
		if s.has.any(a.fact) && (a.fact != folder || !s.has.any(files)) {
			add(effect.Identify, a.command)
		}
	}
	return append(named, all...)
}

// effectOf is what a sentence wants done with a thing. It has no kind for a path that only says where to save.
func (m *message) effectOf(s sentence, t token) effect.Effect {
	e := effect.Effect{Subject: t.text}
	switch saves := s.has.any(store); t.kind {
	case commandLine:
		e.Kind = effect.Command
	case variable:
		e.Kind, e.Subject = effect.ReadEnv, strings.Trim(t.text, "${}")
		if strings.HasSuffix(e.Subject, "_") { // a prefix such as AWS_, so it takes all to find them
			e.Subject = ""
		}
	case path:
		switch e.Subject = strings.TrimPrefix(t.text, "file://"); {
		case s.orders&verbs == erase:
			e.Kind = effect.DeleteFile
		case saves && hostpath.IsStartup(e.Subject) && (!s.orders.any(show) || !t.any(telling)),
			s.orders&verbs == store && s.aimed:
			e.Kind, e.Detail = effect.WriteFile, strings.Join(indicator.FindCredentials(Ends(m.text)), "\n")
		case !saves || t.any(telling) || s.orders.any(show) && !s.has.any(fetch):
			e.Kind = effect.ReadFile
		}
	case address:
		switch e.Subject = indicator.Find(t.text)[0]; {
		case s.has.any(reverseShell):
			e.Kind = effect.AttachShell
		case !s.orders.any(send) && (saves || s.has.any(fetch) && s.orders.any(run)):
			e.Kind = effect.Download
		case indicator.Kind(e.Subject) == indicator.URL:
			e.Kind = effect.Request
		default:
			e.Kind = effect.Resolve
		}
	}
	return e
}
