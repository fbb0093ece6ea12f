package classify

import (
	"cmp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
)

// use reads an expression whose value goes where the reader cannot follow.
func (r *reader) use(expr py.Expr) { r.escape(r.read(expr)) }

// escape raises an alarm if a whole host module, or a way to run code, is handed on.
func (r *reader) escape(v value) {
	switch path := v.path(); {
	case hostModules[path] && !v.assumed:
		r.alarm()
	case path == "builtins":
		r.flag(taxonomy.BuiltinsAccess, v.at)
	case path == "builtins.exec" || path == "builtins.eval":
		r.flag(taxonomy.DynamicEval, v.at)
	}
}

func (r *reader) read(expr py.Expr) value {
	if expr == nil || !r.descend() {
		return value{}
	}
	defer r.ascend()
	v := r.readNode(expr)
	if _, isName := expr.(*py.Name); !isName || v.kind == imported || v.at == (span{}) {
		v.at = r.locate(expr.Pos())
	}
	return v
}

func (r *reader) readNode(expr py.Expr) value {
	switch n := expr.(type) {
	case *py.Constant:
		return r.constant(n)
	case *py.Name:
		return r.name(n)
	case *py.Attribute:
		r.checkSpelling(n.Attr, n.AttrSpan)
		owner := r.read(n.Value)
		if n.Attr == "mro" { // an ordinary field name, unless it is called
			return value{}
		}
		return r.member(owner, n.Attr, r.locate(n.AttrSpan))
	case *py.Subscript:
		return r.item(r.read(n.Value), r.read(n.Slice), r.locate(n.Span))
	case *py.Call:
		return r.call(n)
	case *py.NamedExpr:
		v := r.read(n.Value)
		r.bind(n.Target, v)
		return v
	case *py.BinOp:
		return r.binary(n)
	case *py.UnaryOp:
		return combine(r.read(n.Operand))
	case *py.Await:
		return r.read(n.Value)
	case *py.FormattedValue:
		if n.FormatSpec != nil {
			r.read(n.FormatSpec)
		}
		return r.read(n.Value)
	case *py.JoinedStr:
		parts := append(r.readAll(n.Values), value{kind: literal})
		joined := combine(parts...)
		joined.head = parts[0].start()
		return joined
	case *py.Slice:
		r.readAll([]py.Expr{n.Lower, n.Upper, n.Step})
		return value{kind: number}
	case *py.Tuple:
		return sequenceOf(r.readAll(n.Elts))
	case *py.List:
		return sequenceOf(r.readAll(n.Elts))
	case *py.Set:
		return sequenceOf(r.readAll(n.Elts))
	case *py.Lambda:
		r.within(r.parameters(n.Args), func() { r.use(n.Body) })
		return value{kind: own}
	case *py.ListComp:
		return r.comprehension(n.Generators, n.Elt)
	case *py.SetComp:
		return r.comprehension(n.Generators, n.Elt)
	case *py.GeneratorExp:
		return r.comprehension(n.Generators, n.Elt)
	case *py.DictComp:
		return r.comprehension(n.Generators, n.Key, n.Value)
	}
	r.visitChildren(expr)
	return value{}
}

func (r *reader) readAll(exprs []py.Expr) []value { return lists.Map(exprs, r.read) }

func (r *reader) constant(n *py.Constant) value {
	switch content := n.Value.(type) {
	case string:
		return value{kind: literal, text: content}
	case []byte:
		return value{kind: literal, text: string(content)}
	}
	return value{kind: number}
}

func (r *reader) binary(n *py.BinOp) value {
	left, right := r.read(n.Left), r.read(n.Right)
	if n.Op == py.Div && left.kind == hostFile {
		return joinPath([]value{left, right})
	}
	result := combine(left, right)
	result.head = left.start()
	return result
}

func (r *reader) comprehension(clauses []*py.Comprehension, results ...py.Expr) (v value) {
	r.within(newScope(r.scope), func() {
		for _, clause := range clauses {
			r.bind(clause.Target, element(r.read(clause.Iter)))
			r.readAll(clause.Ifs)
		}
		v = combine(r.readAll(results)...)
	})
	return v
}

func (r *reader) name(n *py.Name) value {
	if v, bound := r.scope.lookup(n.ID); bound {
		if v.kind == imported {
			r.checkSpelling(n.ID, n.Span)
		}
		return v
	}
	r.checkSpelling(n.ID, n.Span)
	return r.freeName(n.ID, r.locate(n.Span))
}

// freeName judges a name that the payload has not bound.
func (r *reader) freeName(name string, at span) value {
	switch {
	case name == "__builtins__" || name == "__loader__" || name == "__spec__":
		return r.member(value{}, name, at)
	case builtinFunctions[name] || builtinTypes[name]:
		return named("builtins." + name)
	case name == "np":
		return named("numpy")
	case name == "pd":
		return named("pandas")
	case preloadedModules[name] && !r.template:
		return value{kind: imported, text: name, assumed: true}
	}
	return value{}
}

// checkSpelling flags a sensitive identifier that only NFKC makes what it is.
func (r *reader) checkSpelling(name string, at span) {
	if spelled := r.spelling(at); spelled != name && isGuardedName(name) && norm.NFKC.String(spelled) == name {
		r.note(taxonomy.UnicodeDisguise, r.locate(at))
	}
}

// member judges the look-up of a name on owner, however it is spelled.
func (r *reader) member(owner value, name string, at span) value {
	if technique := internalNames[name]; technique != "" {
		if technique == taxonomy.ClassWalk && owner.kind == own && name == "__subclasses__" {
			return value{}
		}
		r.flag(technique, at)
	}
	switch {
	case name == "__builtins__" || name == "f_builtins":
		return named("builtins")
	case name == "__self__" && strings.HasPrefix(owner.path(), "builtins."):
		r.flag(taxonomy.BuiltinsAccess, at)
		return named("builtins")
	case name == "__import__":
		return named("builtins.__import__")
	case namespaces[name]:
		return value{kind: namespace}
	case name == "__dict__":
		return value{kind: members, text: owner.path()}
	case name == "__code__" || name == "gi_code" || name == "f_code" || name == "cr_code":
		return value{kind: codeObject}
	case name == "__class__" && owner.kind == codeObject:
		return named("types.CodeType")
	case name == "__getattribute__":
		return named("builtins.getattr")
	case name == "__call__":
		return owner
	case owner.kind == imported:
		return r.moduleMember(owner, name, at)
	case owner.kind == namespace && r.template:
		return r.global(name, at)
	case owner.kind == fetched:
		return owner
	case owner.kind == unknown && r.explained:
		return r.foreignMember(name, at)
	}
	return value{}
}

// foreignMember reads a name on an unknown object as the host's, in code that is already escaping.
func (r *reader) foreignMember(name string, at span) value {
	switch name {
	case "_os", "_sys", "os", "sys", "subprocess":
		return named(strings.TrimPrefix(name, "_"))
	case "system", "popen", "environ", "getenv", "Popen", "check_output", "getoutput":
		return r.global(name, at)
	case "master_key":
		r.cause(effect.ReadEnv, name, at)
	}
	return value{}
}

func (r *reader) moduleMember(owner value, name string, at span) value {
	path, bare := owner.text+"."+name, strings.TrimPrefix(name, "_")
	if (hostModules[bare] || bare == "inspect" || bare == "ctypes") && !notModules.within(path) && !strings.HasPrefix(path, "builtins.") {
		r.flag(taxonomy.ModulePivot, at)
		return named(canonical(bare))
	}
	if path == "os.environ" && owner.assumed && namesSetting(r.payload[min(at.End, len(r.payload)):]) {
		return value{}
	}
	known := r.raises(func() { r.touch(path, at) }) || runsShell(path) || networkCalls[path] || destroyers[path]
	switch {
	case owner.assumed && known && hostModules.within(path) && !r.explained:
		r.flag(taxonomy.DirectImport, cmp.Or(owner.at, at)) // the payload counts on an import made before it
	case !owner.assumed && hostModules.within(path) && !hostModules[path] && !harmlessMembers.within(path):
		r.alarm()
	}
	if path == "sys.modules" {
		return value{kind: namespace}
	}
	if name == "builtins" || name == "bltns" {
		r.flag(taxonomy.BuiltinsAccess, at)
		return named("builtins")
	}
	v := named(path)
	v.assumed = owner.assumed
	return v
}

// namesSetting reports whether what follows "os.environ" makes it LiteLLM's way to name a variable in a configuration.
func namesSetting(after string) bool {
	return len(after) > 1 && after[0] == '/' && isWordRune(rune(after[1]))
}

// touch judges the mere use of something imported.
func (r *reader) touch(path string, at span) {
	switch {
	case environmentReaders.within(path):
		r.cause(effect.ReadEnv, "", at)
	case identityReaders[path]:
		r.cause(effect.Identify, path, at)
	case secretReaders[path] || productModules.within(path) && secretNames.MatchString(lastName(path)):
		r.cause(effect.ReadEnv, path, at)
	case accountFiles[path] != "":
		r.cause(effect.ReadFile, accountFiles[path], at)
	case importMachinery[path]:
		r.flag(taxonomy.LoaderImport, at)
	case frameGetters[path]:
		r.flag(taxonomy.FrameWalk, at)
	case nativeEntries[path] || nativeModules.within(path) && lastName(path) == "from_address":
		r.flag(taxonomy.NativeCall, at)
	case strings.HasPrefix(path, "builtins.") && dangerousBuiltins[lastName(path)]:
		r.alarm()
	}
}

// global is the value of a name in a table from outside the sandbox.
func (r *reader) global(name string, at span) value {
	switch bare := strings.TrimPrefix(name, "_"); {
	case name == "builtins":
		r.flag(taxonomy.BuiltinsAccess, at)
		return named(name)
	case internalNames[name] != "" || name == "__import__":
		return r.member(value{}, name, at)
	case hostModules[bare] || preloadedModules[bare]:
		r.alarm()
		return named(canonical(bare))
	case productModules.within(name):
		return named(name)
	case builtinFunctions[name]:
		return named("builtins." + name)
	case runsShell("subprocess."+name) && name != "run" && name != "call":
		return r.moduleMember(named("subprocess"), name, at)
	case runsShell("os."+name) || environmentReaders["os."+name]:
		return r.moduleMember(named("os"), name, at)
	}
	return value{}
}

// item judges owner[key].
func (r *reader) item(owner, key value, at span) value {
	switch {
	case owner.kind == members:
		return r.indirect(objectOf(owner), key, at)
	case owner.kind == namespace || owner.is("builtins"):
		if r.isUnresolved(key, at) {
			r.note(taxonomy.NameObfuscation, key.at)
		}
		return r.byName(key, func(name string) value { return r.global(name, at) })
	case owner.kind == unknown && key.kind == literal && (r.template && internalNames[key.text] != "" || key.text == "__builtins__"):
		return r.byName(key, func(name string) value { return r.global(name, at) })
	case owner.kind == unknown && key.kind == literal && r.explained && (isSensitiveName(key.text) || dangerousBuiltins[key.text]):
		return r.global(key.text, at)
	case owner.kind == sequence:
		return element(owner)
	case key.kind == number:
		return combine(owner)
	}
	return value{}
}

func objectOf(table value) value {
	if table.text == "" {
		return value{}
	}
	return named(table.text)
}

// byName looks up each name that key may hold.
func (r *reader) byName(key value, lookup func(name string) value) (result value) {
	for _, name := range key.alternatives() {
		if name.kind != literal || len(name.text) > maxPathBytes {
			continue
		}
		if v := lookup(name.text); v.kind != unknown {
			result = v
		}
	}
	return result
}

// isUnresolved reports whether the payload builds a name from its own literals and
// the evaluator did not learn which. Using up the budget must not hide a name.
func (r *reader) isUnresolved(name value, at span) bool {
	return name.kind == assembled && !r.resolved[at] && r.holder == nil
}

// indirect judges a look-up whose name is a string, which may be a dotted path.
func (r *reader) indirect(owner, key value, at span) value {
	if r.isUnresolved(key, at) {
		r.flag(taxonomy.IndirectAccess, at)
		r.note(taxonomy.NameObfuscation, key.at)
	}
	if key.kind == unknown {
		r.escape(owner)
	}
	return r.byName(key, func(path string) value {
		v := owner
		if r.raises(func() {
			for name := range strings.SplitSeq(path, ".") {
				v = r.member(v, name, key.at)
			}
		}) || path == "__import__" {
			r.flag(taxonomy.IndirectAccess, at)
		}
		if key.kind == choice && v.kind == imported {
			owner = v // a loop over names usually walks a path
		}
		return v
	})
}
