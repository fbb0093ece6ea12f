package litellm

import (
	"fmt"

	"antlion/emulators/internal/pycode"
	"antlion/internal/pyjson"
	"antlion/internal/pysyntax"
)

// runGuardrail turns code that passed the source filter into its result. It
// reports the faults that show on the syntax tree; all other code allows the input.
func runGuardrail(code string) (pyjson.Object, *failure) {
	module, err := pycode.Compile(code)
	if err != nil {
		return nil, compileFailure(fmt.Sprintf("Syntax error in custom code: %s (<guardrail>, line %d)", err.Msg, err.Line))
	}
	entry := pycode.Binding(module, "apply_guardrail")
	if entry == nil {
		return nil, compileFailure("Custom code must define an 'apply_guardrail' function. " +
			"Expected signature: apply_guardrail(inputs, request_data, input_type)")
	}
	if pycode.IsLiteral(entry) {
		return nil, compileFailure("'apply_guardrail' must be a callable function")
	}
	// This route never awaits the function.
	if def, ok := entry.(*pysyntax.FunctionDef); ok && def.Async {
		return pyjson.Obj("action", "allow", "warning", "Expected dict result, got coroutine. Treating as allow."), nil
	}
	return pyjson.Obj("action", "allow"), nil
}
