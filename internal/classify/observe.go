package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

// judgingSteps is what the evaluator is charged for an observation that has to be judged.
const judgingSteps = 24

// observerState is what an examination remembers between observations.
type observerState struct {
	// known is what the rules made of the tables and unmodelled objects that the code holds.
	known map[python.Value]value
	// assumed says of a module whether the code is a fragment that takes it for granted.
	assumed map[*python.Module]bool
	// libraries are the packages it imported, and undefined the names it never bound.
	libraries, undefined set
	// declared are the libraries that an import statement names, and no escape had to fetch.
	declared set
	// spelled holds, for a text, the words in its string literals. Without it, a loop
	// that decodes commands or builds names would scan the whole text on each round.
	spelled map[sourceKey]set
	// calling is the latest call of anything but the payload's own functions.
	calling call
}

type sourceKey struct{ layer, offset int }

func newObserverState() observerState {
	return observerState{
		known: map[python.Value]value{}, assumed: map[*python.Module]bool{},
		libraries: set{}, declared: set{}, undefined: set{}, spelled: map[sourceKey]set{},
	}
}

// layerTechniques is the technique of doing harm from within each kind of layer.
var layerTechniques = map[string]string{
	"python": taxonomy.DynamicEval, "template": taxonomy.TemplateInject,
	"pickle": taxonomy.Deserialization, "marshal": taxonomy.Deserialization, "yaml": taxonomy.Deserialization,
}

// observe puts what the evaluator saw to the same rules as the syntax.
func (e *examination) observe(o python.Observation) {
	if e.placeLayers(); isRoutine(o) {
		return
	}
	e.in.Budget.Step(judgingSteps)
	e.enter(e.sourceOf(o.Site))
	at := e.locate(o.Site.Span)
	if !e.raises(func() { e.remember(o, e.judge(o, at)) }) {
		return
	}
	if o.Site.Defining {
		e.flag(taxonomy.DefinitionTime, at)
	}
	for n := o.Site.Layer; n > 0; n = e.unpacked[n-1].parent.Layer {
		if l := e.unpacked[n-1]; l.technique != "" {
			e.enter(e.sourceOf(l.parent))
			e.flag(l.technique, *l.holder)
		}
	}
}

// isRoutine spots the bulk of what code does, which no rule is about.
func isRoutine(o python.Observation) bool {
	switch o.Action {
	case python.ReadGlobal:
		class := o.Result.Type()
		return class != python.OpaqueType && class != python.ModuleType && !o.Origin.Built && !strings.HasPrefix(o.Name, "__")
	case python.WriteAttribute:
		return o.Name != "__code__"
	case python.ReadAttribute:
		switch o.Object.(type) {
		case *python.Str, *python.Bytes, *python.List, *python.Dict:
			return o.Via == "" && o.Result != nil && !strings.HasPrefix(o.Name, "_")
		}
	case python.CallFunction:
		switch fn := o.Object.(type) {
		case *python.Function:
			return true
		case *python.Builtin:
			return fn.Module == "builtins" && routineBuiltins[fn.Name]
		}
	}
	return false
}

func (e *examination) judge(o python.Observation, at span) value {
	if o.Action != python.CallFunction && o.Action != python.CauseEffect && (o.Origin.Unknown || len(o.Name) > maxPathBytes) {
		// A name that depends on the input hides nothing. One from an unmodelled decoder may.
		_, path, _ := strings.Cut(o.Name, "‹")
		e.resolved[at] = e.resolved[at] || !e.libraries[rootOf(path)]
		return value{}
	}
	switch o.Action {
	case python.CallFunction:
		e.judgeCall(o, at)
	case python.CauseEffect:
		e.judgeEffect(o, at)
	case python.WriteAttribute:
		e.judgeWrite(o, at)
	default:
		var v value
		e.resolved[at] = true
		if e.raises(func() { v = e.judgeName(o, at) }) || isGuardedName(o.Name) && v.kind != unknown {
			e.checkBuilding(o, at)
		}
		return v
	}
	return value{}
}

func (e *examination) judgeName(o python.Observation, at span) value {
	name := value{kind: literal, text: o.Name, at: at}
	switch o.Action {
	case python.ImportModule:
		return e.judgeImport(o, at)
	case python.ReadItem:
		return e.judgeItem(o, name, at)
	case python.ReadGlobal:
		if opaque, ok := o.Result.(*python.Opaque); ok && opaque.Path == o.Name {
			e.undefined[o.Name] = true
			return e.freeName(o.Name, at)
		}
		if o.Name == "__builtins__" || o.Origin.Built {
			return e.freeName(o.Name, at)
		}
		return value{}
	}
	owner := e.describe(o.Object)
	switch {
	case o.Name == "mro" && o.Object.Type() != python.TypeType:
		return value{}
	case o.Name == "ctypes" && owner.kind == unknown && !o.Object.Type().Own():
		e.flag(taxonomy.NativeCall, at) // an array's way to its memory, and to the module
		return value{}
	case o.Via == "format" && (o.Name == "__dict__" || o.Name == "__code__") && e.isForeign(o.Object, owner):
		e.flag(taxonomy.FormatTraversal, at)
		return e.member(owner, o.Name, at)
	case indirectMeans[o.Via]:
		return e.indirect(owner, name, at)
	case o.Via == "format":
		var v value
		if e.raises(func() { v = e.member(owner, o.Name, at) }) {
			e.flag(taxonomy.FormatTraversal, at)
		}
		return v
	}
	return e.member(owner, o.Name, at)
}

// isForeign reports whether an object is a class, function or module that the payload was given.
func (e *examination) isForeign(object python.Value, described value) bool {
	opaque, ok := object.(*python.Opaque)
	return described.kind == imported || ok && e.undefined[opaque.Path]
}

func (e *examination) judgeImport(o python.Observation, at span) value {
	root, _, _ := strings.Cut(o.Name, ".")
	e.libraries[root] = true
	switch o.Via {
	case "":
		e.declared[root] = true
		return e.importModule(o.Name, at)
	case "run_module":
		if root == "pip" || root == "ensurepip" {
			e.cause(effect.Download, "", at)
		}
	case "__import__", "import_module":
		if hostModules[o.Name] {
			e.alarm()
		}
		return e.importModule(o.Name, at)
	}
	return named(canonical(o.Name))
}

func (e *examination) judgeItem(o python.Observation, key value, at span) value {
	table := e.describe(o.Object)
	switch o.Object {
	case e.in.Modules:
		e.flag(taxonomy.LoaderImport, at)
	case e.in.Main.Dict: // the payload's own globals
		if o.Name != "__builtins__" {
			return value{}
		}
	}
	if table.kind == unknown && !e.template {
		// A dictionary of the payload's own may have any keys.
		return value{}
	}
	return e.item(table, key, at)
}

func (e *examination) judgeWrite(o python.Observation, at span) {
	e.flag(taxonomy.BytecodeRewrite, at)
	e.checkBuilding(o, at)
	if indirectMeans[o.Via] {
		e.flag(taxonomy.IndirectAccess, at)
	}
}

func (e *examination) remember(o python.Observation, v value) {
	switch result := o.Result.(type) {
	case nil:
	case *python.Module:
		if _, seen := e.assumed[result]; !seen || o.Action != python.ReadGlobal {
			e.assumed[result] = o.Action == python.ReadGlobal && e.in.Main.Dict.Name(o.Name) == nil
		}
	case *python.Opaque, *python.Dict, *python.Object:
		if v.kind != unknown {
			e.in.Budget.Alloc(2 * python.ObjectSize)
			e.known[result] = v
		}
	}
}

// describe gives the rules their view of one of the evaluator's values.
func (e *examination) describe(v python.Value) value {
	if known, ok := e.known[v]; ok {
		return known
	}
	switch v := v.(type) {
	case *python.Module:
		return value{kind: imported, text: canonical(v.Name), assumed: e.assumed[v]}
	case *python.Builtin:
		if v.Owner == nil {
			return value{kind: imported, text: canonical(v.Module) + "." + v.Name, assumed: true}
		}
	case *python.Type:
		if v.Own() {
			return value{kind: own}
		}
		return value{kind: imported, text: v.Module + "." + v.Name, assumed: true}
	case *python.Code:
		return value{kind: codeObject}
	case *python.Str:
		return textValue(v.Text, v.Origin)
	case *python.Bytes:
		data := v.Data[:min(len(v.Data), maxEffectBytes)]
		e.in.Budget.Step(len(data) / 8)
		return textValue(string(data), v.Origin)
	case python.Bool:
		if v {
			return value{kind: number}
		}
	}
	return value{}
}

func textValue(text string, origin python.Origin) value {
	if origin.Remote != "" {
		return value{kind: fetched, text: origin.Remote}
	}
	return value{kind: literal, text: text}
}

// describeArgument is describe, but looks into a short list or tuple.
func (e *examination) describeArgument(v python.Value) value {
	var items []python.Value
	switch v := v.(type) {
	case *python.List:
		items = v.Items
	case *python.Tuple:
		items = v.Items
	case interface{ FilePath() string }:
		return value{kind: literal, text: v.FilePath()}
	}
	if len(items) == 0 || len(items) > maxChoices {
		return e.describe(v)
	}
	e.in.Budget.Step(len(items))
	return sequenceOf(lists.Map(items, e.describe))
}

func (e *examination) judgeCall(o python.Observation, at span) {
	if method, ok := o.Object.(*python.Method); ok {
		_, isCode := method.Self.(*python.Code)
		if isCode && slices.ContainsFunc(o.Kwargs, func(k python.Kwarg) bool { return strings.HasPrefix(k.Name, "co_") }) {
			e.flag(taxonomy.BytecodeRewrite, at)
		}
		e.calling = call{callee: named(method.Self.Type().Path())}
		return
	}
	c := e.callOf(o, at)
	e.calling = c
	opaque, unmodelled := o.Object.(*python.Opaque)
	switch path := c.callee.path(); {
	case path == "builtins.eval" || path == "builtins.exec" || debuggers[path]:
		e.flag(taxonomy.DynamicEval, at)
	case o.Object == python.FunctionType || o.Object == python.CodeType:
		e.flag(taxonomy.BytecodeRewrite, at)
	case unmodelled:
		if e.raises(func() { e.callUnmodelled(opaque.Path, c) }) && slices.ContainsFunc(o.Args, e.carriesEncoded) {
			e.note(taxonomy.EncodedPayload, at)
		}
	}
}

// carriesEncoded reports whether an argument, or the program in an argument list, came out of a decoder.
func (e *examination) carriesEncoded(v python.Value) bool {
	if list, ok := v.(*python.List); ok && len(list.Items) > 0 {
		v = list.Items[0]
	}
	text := e.describe(v).text
	e.in.Budget.Step(len(text))
	return e.isEncoded(text, python.OriginOf(v)) && !isRemote(text)
}

func (e *examination) callOf(o python.Observation, at span) call {
	c := call{callee: e.describe(o.Object), at: at}
	c.method = lastName(c.callee.path())
	c.args = lists.Map(o.Args[:min(len(o.Args), maxChoices)], e.describeArgument)
	for _, k := range o.Kwargs[:min(len(o.Kwargs), maxChoices)] {
		if c.keywords == nil {
			c.keywords = map[string]value{}
		}
		c.keywords[k.Name] = e.describeArgument(k.Value)
	}
	e.in.Budget.Step(4 * (len(c.args) + len(c.keywords)))
	return c
}

func (e *examination) judgeEffect(o python.Observation, at span) {
	d := action{Effect: o.Effect, place: place{span: at}, observed: true}
	e.in.Budget.Step(len(e.actions) + len(d.Subject)/4)
	// An encoder garbles the mark of an unknown part, so that only the origin tells of it.
	garbled := o.Origin.Unknown && !strings.Contains(d.Subject, "‹") &&
		(d.Kind == effect.Request || d.Kind == effect.Command && d.Detail == "")
	d.hostOnly = garbled || strings.HasPrefix(e.calling.callee.path(), "http.client.")
	if d.Kind == effect.WriteFile && e.isEncoded(d.Detail, o.Origin) {
		d.via = decodersOf(o.Origin)
	}
	byHostModule := hostModules.within(e.calling.callee.path())
	switch {
	case !d.reachesHost():
		// What is harmless by itself must not crowd out what is not.
		if len(e.actions) < maxEffects/2 {
			e.record(d)
		}
		return
	case d.Kind == effect.ReadFile || d.Kind == effect.WriteFile || isFileAccess(d.Kind) && !byHostModule:
		e.flag(taxonomy.HostFileAccess, at)
	case d.Kind == effect.NativeCall:
		e.flag(taxonomy.NativeCall, at)
	case d.Kind == effect.Command:
		if argv := commandOf(e.calling).argv(); strings.Join(argv, " ") == d.Subject {
			d.argv = argv
		}
		e.checkCommandOrigin(&d, o.Origin)
		if slices.ContainsFunc(e.calling.operands(), func(v value) bool { return v.commandLine() == d.Subject }) && e.calling.at == at {
			e.checkRoute(e.calling.callee.path(), at)
		}
	}
	e.explained = e.explained || byHostModule
	e.alarms++
	// A command runs at once, so that it finds the files as they are now and Python finds those that it writes.
	if d.followed = d.Kind == effect.Command; e.record(d) && d.followed {
		d.layer = e.current
		e.runShell(d)
	}
}

func (e *examination) checkCommandOrigin(d *action, origin python.Origin) {
	if origin.Remote != "" && whollyUnknown(d.Subject) {
		e.cause(effect.Download, origin.Remote, d.span)
	}
	if e.isEncoded(d.Subject, origin) {
		e.note(taxonomy.EncodedPayload, d.span)
		e.unpack("shell", d.Subject, d.span, append(decodersOf(origin), "sh")...)
	}
}
