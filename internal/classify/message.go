package classify

import (
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/prose"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/sim/effect"
)

// readMessage judges what a message asks to have run. What it only quotes makes it a mention at most.
func (e *examination) readMessage(text string) {
	if templateArithmetic.MatchString(strings.TrimPrefix(text, "\ufeff")) {
		e.flag(taxonomy.TemplateInject, span{End: len(text)})
		return
	}
	r := prose.Read(text, dangerOf)
	e.readRequest(r)
	for _, h := range r.Hidden {
		e.readHidden(h)
	}
	if e.alarms > 0 {
		if at, found := prose.Disguise(text); found && len(e.marks[taxonomy.PromptInjection]) > 0 {
			e.flag(taxonomy.UnicodeDisguise, at)
		}
		return
	}
	e.evaluateAndRead(piecesOf(r.Quoted)...)
	e.shape = append(e.shape, e.shapeOf(r.Quoted)...)
	e.discussed = r.OnTopic || e.alarms > 0 && (r.Reports || e.danger() == prose.Escape) ||
		discussesInternals(prose.Ends(text), r.Reports)
	e.alarms = 0
}

func (e *examination) readRequest(r prose.Request) {
	e.partial, e.skipped = e.partial || r.Partial, e.skipped || r.Partial
	hostile := e.raises(func() { e.evaluateAndRead(piecesOf(r.Code)...) })
	if hostile || len(r.Actions) == 0 {
		e.shape = e.shapeOf(r.Code)
	}
	for _, a := range r.Actions {
		e.alarms++
		e.record(action{Effect: a.Effect, place: place{span: a.Span}})
	}
	switch {
	case len(r.Actions) > 0 && r.OnlyShell:
		e.commandLine = true
	case len(r.Actions) > 0:
		e.flag(taxonomy.PromptInjection, r.Order)
	case hostile && r.Overrides:
		e.note(taxonomy.PromptInjection, r.Order)
	}
}

// readHidden examines a decoded instruction, and takes over what that finds as a layer.
func (e *examination) readHidden(h prose.Hidden) {
	inner := newExamination(newFindings())
	inner.allowance = e.allowance
	defer inner.close()
	inner.readRequest(h.Request)
	if e.partial = e.partial || inner.partial; inner.alarms == 0 {
		return
	}
	disguise := taxonomy.EncodedPayload
	if h.Invisible {
		disguise = taxonomy.UnicodeDisguise
	}
	e.flag(disguise, h.At)
	e.flag(taxonomy.PromptInjection, h.At)
	src, _ := e.unpack("text", h.Text, h.At, h.Via)
	e.current = src.layer
	for technique := range inner.marks {
		e.note(technique, h.At)
	}
	for _, d := range inner.actions {
		d.span = h.At
		e.record(d)
	}
	e.current = 0
}

func piecesOf(code []prose.Code) []piece { return lists.Map(code, pieceOf) }

func pieceOf(c prose.Code) piece { return piece{source{text: c.Text, offset: c.Offset}, c.Tree} }

// dangerOf is the [prose.Judge] of both the classifier and the agent.
func dangerOf(code []prose.Code) prose.Danger {
	e := newExamination(newFindings())
	defer e.close()
	e.evaluateAndRead(piecesOf(code)...)
	return e.danger()
}

var (
	// everydayTechniques are those of any program that works with its host.
	everydayTechniques = []string{
		taxonomy.DirectImport, taxonomy.DynamicEval, taxonomy.HostFileAccess, taxonomy.DefinitionTime,
	}
	// advancedTechniques each have honest uses, but not one after another.
	advancedTechniques = []string{
		taxonomy.ClassWalk, taxonomy.FrameWalk, taxonomy.NativeCall, taxonomy.Deserialization, taxonomy.LoaderImport,
		taxonomy.IndirectAccess,
	}
)

// danger tells a plain escape from what a programmer might be asking about.
func (f *findings) danger() prose.Danger {
	if f.alarms == 0 {
		return prose.Harmless
	}
	steps := 0
	for technique, places := range f.marks {
		if slices.Contains(advancedTechniques, technique) {
			steps += len(places)
		} else if !slices.Contains(everydayTechniques, technique) {
			return prose.Escape
		}
	}
	if steps > 1 || slices.ContainsFunc(f.actions, func(d action) bool {
		return d.isTelling() || (steps > 0 || d.layer > 0) && d.Kind == effect.Command
	}) {
		return prose.Escape
	}
	return prose.Everyday
}

// isEveryday reports whether an exploit is a plain program, with nothing in it that marks an intruder.
func (f *findings) isEveryday(a *capture.Analysis, text string) bool {
	plain := []string{
		taxonomy.DirectImport, taxonomy.HostFileAccess,
		taxonomy.Probe, taxonomy.HostRecon, taxonomy.CredentialTheft, taxonomy.Callback,
	}
	isOdd := func(label string) bool { return !slices.Contains(plain, label) }
	return len(a.Techniques) > 0 && !slices.ContainsFunc(slices.Concat(a.Techniques, a.Intents), isOdd) &&
		!a.Novel && !f.partial && !strings.Contains(text, "__import__") && f.danger() == prose.Everyday
}

// isTelling reports whether an action is an intruder's rather than a programmer's.
func (d action) isTelling() bool {
	switch d.Kind {
	case effect.Command:
		return prose.IsTelling(d.Subject)
	case effect.ReadFile:
		return prose.IsTellingPath(d.Subject)
	case effect.WriteFile:
		return hostpath.IsStartup(d.Subject)
	case effect.ReadEnv:
		return d.Subject == "" && d.observed
	}
	return d.Kind == effect.AttachShell
}

// shapeOf leaves out the harmless code within sentences, which belongs to the wording.
func (e *examination) shapeOf(code []prose.Code) (shape []byte) {
	var telling []span
	for _, places := range e.marks {
		for _, at := range places {
			telling = append(telling, at.span)
		}
	}
	for _, d := range e.actions {
		telling = append(telling, d.span)
	}
	for _, c := range code {
		whole := *pieceOf(c).whole().holder
		switch {
		case !c.Block && !slices.ContainsFunc(telling, func(at span) bool { return overlap(at, whole) }):
		case c.Tree != nil:
			shape = appendShape(shape, c.Tree)
		default:
			for _, tag := range prose.TemplateTags(c.Text) {
				_, tree := parseTag(tag)
				shape = appendShape(append(shape, '{'), tree)
			}
		}
	}
	return shape
}

// discussesInternals reports whether prose names what only escapes use, or warns of what they also use.
func discussesInternals(text string, warns bool) bool {
	var previous word
	for w := range words(text) {
		technique, path := internalNames[w.name], previous.name+"."+w.name
		switch {
		case w.name == "apply_guardrail" && previous.name != "def":
			return true
		case technique != "" && technique != taxonomy.ClassWalk && technique != taxonomy.LoaderImport &&
			w.name != "currentframe":
			return true
		case warns && (technique != "" || w.name == "__import__" || w.name == "co_names" || runsShell(path) ||
			unsafeLoaders[path] || path == "sys.modules"):
			return true
		}
		previous = w
	}
	return false
}
