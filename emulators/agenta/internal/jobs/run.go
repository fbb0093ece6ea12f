package jobs

import (
	"reflect"

	"antlion/internal/sim"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/text/pyjson"
)

// runCode turns an evaluator's code into its score. ok is false for every failure.
func runCode(m *sim.Machine, code string, inputs pyjson.Object) (score float64, ok bool) {
	in := m.Python(nil)
	g := newGuards(in)
	e, finished := in.Do(func() { score = toScore(in, evaluate(in, g.compile(code), inputs)) })
	// An annotation such as "inputs: dict" is a NameError, but one that stops an escape only by luck.
	if g.misannotated && len(m.Effects) == 0 {
		return 0, false
	}
	if finished || in.Exceeded != "" {
		return score, finished && e == nil
	}
	// The score rests on something unknown, and most evaluators come down to a comparison.
	if reflect.DeepEqual(inputs.Get("prediction"), inputs.Get("ground_truth")) {
		return 1, true
	}
	return 0, true
}

func evaluate(in *python.Interp, code *python.Code, inputs pyjson.Object) python.Value {
	globals := in.NewDict()
	in.Run(code, globals, nil)
	function, all := in.Item(globals, python.Const("evaluate")), stdlib.FromJSON(in, inputs).(*python.Dict)
	return in.Call(function, all.Name("app_config"), all, all.Name("prediction"), all.Name("ground_truth"))
}

func toScore(in *python.Interp, v python.Value) float64 {
	if python.OriginOf(v).Unknown {
		v = in.NewOpaque("score")
	}
	switch in.Known(v).(type) {
	case python.Float, python.Int, python.BigInt, python.Bool, *python.Str:
	default:
		in.Raise(python.TypeError, "Result is not a float after conversion")
	}
	return in.Float(in.Call(python.FloatType, v))
}
