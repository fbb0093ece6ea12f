package jobs

import (
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
)

// What is put into a guardrail's globals. Its builtins are empty.
var (
	primitives = strings.Fields(`allow block modify regex_match regex_match_all regex_replace regex_find_all
		json_parse json_stringify json_schema_valid extract_urls is_valid_url all_urls_valid get_url_domain
		http_request http_get http_post detect_code detect_code_languages contains_code_language
		contains contains_any contains_all word_count char_count lower upper trim`)
	safeBuiltins = strings.Fields("len str int float bool list dict True False None")
)

// A failure is why a guardrail gave no result.
type failure struct{ stage, message string }

func compileFailure(message string) *failure   { return &failure{"compilation", message} }
func executionFailure(message string) *failure { return &failure{"execution", message} }

// A runner loads and calls one guardrail on a visitor's machine. Its methods
// must be called within in.Do, since a limit may stop them.
type runner struct {
	machine *sim.Machine
	in      *python.Interp
	globals *python.Dict
	// escaped says that the code has had the real builtins in hand.
	escaped bool
}

func newRunner(m *sim.Machine, deployments []Deployment) *runner {
	return &runner{machine: m, in: interpreter(m, deployments), globals: &python.Dict{}}
}

// load runs the top level of code that has passed the source filter, and returns its function.
func (r *runner) load(code string) (python.Value, *failure) {
	e := r.in.Try(func() {
		compiled := r.in.Compile(code, "<guardrail>", false)
		compiled.Unit.Dialect = r.dialect()
		r.in.Run(compiled, r.globals, nil)
	})
	switch {
	case e != nil && e.Class.Extends(python.SyntaxError):
		return nil, compileFailure("Syntax error in custom code: " + r.describe(e))
	case e != nil:
		return nil, compileFailure("Failed to compile custom code: " + r.describe(e))
	}
	function := r.globals.Name("apply_guardrail")
	switch {
	case function == nil:
		return nil, compileFailure("Custom code must define an 'apply_guardrail' function. " +
			"Expected signature: apply_guardrail(inputs, request_data, input_type)")
	case !python.Callable(function):
		return nil, compileFailure("'apply_guardrail' must be a callable function")
	}
	return function, nil
}

// call calls the function with JSON values. It does not await the result.
func (r *runner) call(function python.Value, args ...any) (result python.Value, failed *failure) {
	values := r.values(args...)
	if e := r.in.Try(func() { result = r.in.Call(function, values...) }); e != nil {
		return nil, executionFailure("Execution error: " + r.describe(e))
	}
	return result, nil
}

func (r *runner) values(args ...any) []python.Value {
	return lists.Map(args, func(arg any) python.Value { return stdlib.FromJSON(r.in, arg) })
}

// describe is LiteLLM's "except Exception as e: str(e)", so SystemExit goes on up.
func (r *runner) describe(e *python.Exception) string {
	if !e.Class.Extends(python.ExceptionType) {
		r.in.Throw(e)
	}
	return r.in.Str(e)
}

func (r *runner) dialect() *python.Dialect {
	in := r.in
	given := in.Modules.Name(primitivesModule).(*python.Module).Dict
	r.globals.Missing = func(name string) python.Value {
		switch {
		case slices.Contains(primitives, name):
			return given.Name(name)
		case slices.Contains(safeBuiltins, name):
			return in.Builtins.Dict.Name(name)
		}
		return nil
	}
	// Code that holds the real builtins has many ways to put them back, so all count as taken.
	builtins := &python.Dict{Missing: func(name string) python.Value {
		if r.escaped {
			return in.Builtins.Dict.Name(name)
		}
		return nil
	}}
	// The two tables are filled on demand, so code that could list one completes it first.
	return &python.Dialect{Builtins: builtins, Result: func(_ pysyntax.Expr, v python.Value) python.Value {
		switch table, _ := v.(*python.Dict); table {
		case in.Builtins.Dict:
			r.escaped = true
		case given:
			in.GlobalsOf(primitivesModule)
		case r.globals:
			r.completeGlobals()
		}
		return v
	}}
}

func (r *runner) completeGlobals() {
	if r.globals.Missing == nil {
		return
	}
	for _, name := range slices.Concat(primitives, safeBuiltins) {
		if v := r.globals.Name(name); v != nil {
			r.globals.SetName(name, v)
		}
	}
	r.globals.Missing = nil
}
