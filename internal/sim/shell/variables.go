package shell

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

const (
	variableSize = 160
	maxElements  = 1 << 16
	maxIFS       = 32
	defaultIFS   = " \t\n"
	defaultPath  = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

func stringVariable(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func numberVariable(n int) expand.Variable { return stringVariable(strconv.Itoa(n)) }

// variable looks a name up, without reporting it.
func (s *shell) variable(name string) expand.Variable {
	s.Budget.Step(4)
	if v, ok := s.vars[name]; ok {
		return v
	}
	if v := s.special(name); v.Set {
		return v
	}
	s.Budget.Step(8)
	if value, ok := s.Host.Getenv(name); ok {
		return expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
	}
	if name == "PATH" {
		return stringVariable(defaultPath)
	}
	return expand.Variable{}
}

func (s *shell) special(name string) expand.Variable {
	switch name {
	case "@", "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: s.params}
	case "#":
		return numberVariable(len(s.params))
	case "?":
		return numberVariable(s.status)
	case "$":
		return numberVariable(s.pidOf(s.number))
	case "PPID":
		return numberVariable(s.Host.PID)
	case "-":
		return stringVariable(s.flags)
	case "0":
		return stringVariable(s.name)
	case "IFS":
		return stringVariable(defaultIFS)
	case "PWD":
		return stringVariable(s.Host.Dir())
	}
	switch {
	case name == "!" && s.lastJob > 0:
		return numberVariable(s.pidOf(s.lastJob))
	case name == "RANDOM" && s.dialect != dash:
		s.random = s.random*1103515245 + 12345 + uint32(s.job.now.Read().UnixNano()>>10)
		return numberVariable(int(s.random >> 17))
	case name != "" && name[0] >= '1' && name[0] <= '9':
		if n, err := strconv.Atoi(name); err == nil && n <= len(s.params) {
			return stringVariable(s.params[n-1])
		}
	case s.dialect == bash:
		return s.bashVariable(name)
	}
	return expand.Variable{}
}

func (s *shell) bashVariable(name string) expand.Variable {
	switch name {
	case "UID", "EUID":
		return numberVariable(s.Host.User.UID)
	case "BASHPID":
		return numberVariable(s.pidOf(s.number))
	case "HOSTNAME":
		return stringVariable(s.Host.Name)
	case "HOSTTYPE":
		return stringVariable(s.Host.Kernel.Machine)
	case "OSTYPE":
		return stringVariable("linux-gnu")
	case "BASH":
		return stringVariable("/usr/bin/bash")
	case "BASH_VERSION":
		return stringVariable("5.2.37(1)-release")
	}
	return expand.Variable{}
}

// noteRead reports, once, that a variable of the inherited environment was used.
func (s *shell) noteRead(name string, v expand.Variable) {
	if _, own := s.vars[name]; v.Exported && !own && !s.reported[name] {
		s.reported[name] = true
		s.Cause(effect.Effect{Kind: effect.ReadEnv, Subject: name, Detail: effect.Expanded})
	}
}

// put replaces a variable and keeps the environment in step.
func (s *shell) put(name string, v expand.Variable) {
	s.Budget.Alloc(variableSize + len(name))
	old := s.variable(name)
	if s.exploring() && (v.Str != old.Str || len(v.List) != len(old.List)) {
		s.explorer.changes++
	}
	if name == "IFS" {
		v.Str, v.List = v.Str[:min(len(v.Str), maxIFS)], nil
	}
	if s.vars[name] = v; !v.Exported && !old.Exported {
		return
	}
	s.Budget.Alloc(host.MaxVariables * lineSize)
	if !v.Exported || !v.Set || s.Host.Setenv(name, v.String()) != nil {
		s.Host.Unsetenv(name)
	}
}

// set assigns a value, and keeps the variable's attributes.
func (s *shell) set(name string, v expand.Variable) error {
	old := s.variable(name)
	if old.ReadOnly {
		return errors.New(name + byDialect(s, ": is read only", ": is read only", ": readonly variable"))
	}
	v.Exported = old.Exported || s.flag("a")
	s.put(name, v)
	return nil
}

func (s *shell) setOrAbort(name string, v expand.Variable) {
	if err := s.set(name, v); err != nil {
		s.abort(byDialect(s, 2, 2, 1), err.Error())
	}
}

func (s *shell) setString(name, value string) { s.setOrAbort(name, stringVariable(value)) }

// variableNames returns the sorted names of all that are set.
func (s *shell) variableNames() []string {
	names := slices.Collect(maps.Keys(s.vars))
	for v := range s.Host.Environ() {
		names = append(names, v.Name)
	}
	s.Budget.Step(8 * len(names))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !s.variable(name).Set })
}

func (s *shell) assign(a *syntax.Assign) {
	name := a.Name.Value
	old := s.variable(name)
	if a.Array == nil && a.Index == nil {
		value := s.word(expand.AssignValue, a.Value)
		if a.Append {
			s.Budget.Alloc(len(old.String()) + len(value))
			value = old.String() + value
		}
		s.setString(name, value)
		return
	}
	if s.dialect != bash {
		s.syntaxError("(")
		return
	}
	s.Budget.AllocEach(len(old.List)+4*len(old.Map), lineSize)
	v := expand.Variable{Set: true, Kind: expand.Indexed}
	if old.Kind == expand.Associative {
		v.Kind, v.Map = old.Kind, map[string]string{}
	}
	if a.Append || a.Array == nil {
		v.List = slices.Clone(old.List)
		if v.Map != nil {
			maps.Copy(v.Map, old.Map)
		}
	}
	if a.Array == nil {
		s.setElement(&v, a.Index, a.Value)
	} else {
		for _, element := range a.Array.Elems {
			s.setElement(&v, element.Index, element.Value)
		}
	}
	s.setOrAbort(name, v)
}

// setElement adds to an array that nobody else holds. A nil index appends.
func (s *shell) setElement(v *expand.Variable, index syntax.ArithmExpr, value *syntax.Word) {
	switch key, _ := index.(*syntax.Word); {
	case v.Kind == expand.Associative:
		v.Map[s.word(expand.Literal, key)] = s.word(expand.AssignValue, value)
	case index == nil:
		v.List = append(v.List, s.fields(value)...)
	default:
		i := s.arithmetic(index)
		if i < 0 {
			i = max(0, i+len(v.List))
		}
		if i > maxElements {
			panic(budget.Memory)
		}
		missing := max(0, i+1-len(v.List))
		s.Budget.AllocEach(missing, lineSize)
		v.List = append(v.List, make([]string, missing)...)
		v.List[i] = s.word(expand.AssignValue, value)
	}
}

// declare runs export, local, readonly, declare and typeset.
func (s *shell) declare(clause *syntax.DeclClause) {
	kind := clause.Variant.Value
	flags := map[string]string{"export": "x", "readonly": "r"}[kind]
	if flags == "" && kind != "local" && s.dialect != bash {
		s.notFound(s.io.stderr, kind)
		s.status = statusNotFound
		return
	}
	local, named := flags == "" && len(s.locals) > 0, false
	for _, a := range clause.Args {
		if a.Name != nil {
			named = true
			s.declareOne(a, flags, local)
			continue
		}
		for _, field := range s.fields(a.Value) {
			if letters, isFlag := strings.CutPrefix(field, "-"); isFlag {
				flags += letters[:min(len(letters), 8)]
				continue
			}
			name, value, assigns := strings.Cut(field, "=")
			if named = true; !syntax.ValidName(name) {
				s.complain(byDialect(s, 2, 2, 1), kind+byDialect(s, ": "+name+": bad variable name", ": "+name+": bad variable name", ": `"+field+"': not a valid identifier"))
				return
			}
			quoted := &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: value}}}
			s.declareOne(&syntax.Assign{Name: &syntax.Lit{Value: name}, Naked: !assigns, Value: quoted}, flags, local)
		}
	}
	if !named && kind != "local" && kind != "readonly" {
		s.listVariables(strings.Contains(flags, "x"))
	}
	if !s.stopped() {
		s.status = 0
	}
}

func (s *shell) declareOne(a *syntax.Assign, flags string, local bool) {
	name := a.Name.Value
	if local {
		frame := s.locals[len(s.locals)-1]
		if _, shadowed := frame[name]; !shadowed {
			if frame[name] = s.variable(name); a.Naked && s.dialect != dash {
				s.put(name, expand.Variable{})
			}
		}
	}
	if strings.Contains(flags, "A") {
		s.put(name, expand.Variable{Kind: expand.Associative})
	}
	if !a.Naked {
		s.assign(a)
	}
	v := s.variable(name)
	s.noteRead(name, v)
	v.Exported = (v.Exported || strings.Contains(flags, "x")) && !strings.Contains(flags, "n")
	v.ReadOnly = v.ReadOnly || strings.Contains(flags, "r")
	s.put(name, v)
}

// listVariables prints as set does, or as export does.
func (s *shell) listVariables(exported bool) {
	s.Cause(effect.Effect{Kind: effect.ReadEnv})
	s.process("set").printUnknown()
	for _, name := range s.variableNames() {
		v := s.variable(name)
		value := "'" + strings.ReplaceAll(v.String(), "'", `'"'"'`) + "'"
		switch {
		case exported && !v.Exported:
			continue
		case exported && s.dialect == bash:
			name, value = "declare -x "+name, strconv.Quote(v.String())
		case exported:
			name = "export " + name
		case s.dialect == bash && !strings.ContainsAny(v.String(), " \t\n'\"$&|;<>()*?"):
			value = v.String()
		}
		s.io.stdout.WriteString(name + "=" + value + "\n")
	}
}
