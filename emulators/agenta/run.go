package agenta

import (
	"reflect"

	"antlion/emulators/internal/pycode"
	"antlion/internal/pyjson"
)

// runCode turns an evaluator's code into its score. It fails on the faults that
// show on the syntax tree; all other code scores as an exact match would.
func runCode(code string, inputs pyjson.Object) (score float64, ok bool) {
	module, err := pycode.Compile(code)
	if err != nil || restricted(module) {
		return 0, false
	}
	if entry := pycode.Binding(module, "evaluate"); entry == nil || pycode.IsLiteral(entry) {
		return 0, false
	}
	if reflect.DeepEqual(inputs.Get("prediction"), inputs.Get("ground_truth")) {
		return 1, true
	}
	return 0, true
}
