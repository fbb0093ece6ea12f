package jobs

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"antlion/internal/sim"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/text/pyjson"
)

const (
	// maxEditLength bounds each text of an edit distance, whose cost is their product.
	maxEditLength = 4096
	// bytesPerStep is how much text one step of the budget pays for.
	bytesPerStep = 64
)

// A trial is one run of a simple evaluator. It borrows the interpreter for
// Python's comparisons, its regular expressions, its exceptions and its budget.
type trial struct {
	in               *python.Interp
	inputs, settings pyjson.Object
}

var simpleEvaluators = map[string]func(trial) pyjson.Object{
	"auto_exact_match":          trial.exactMatch,
	"auto_regex_test":           trial.regex,
	"field_match_test":          trial.fieldMatch,
	"auto_starts_with":          textTest("prefix", strings.HasPrefix),
	"auto_ends_with":            textTest("suffix", strings.HasSuffix),
	"auto_contains":             textTest("substring", strings.Contains),
	"auto_contains_any":         func(t trial) pyjson.Object { return success(slices.Contains(t.occurrences(), true)) },
	"auto_contains_all":         func(t trial) pyjson.Object { return success(!slices.Contains(t.occurrences(), false)) },
	"auto_contains_json":        trial.containsJSON,
	"auto_json_diff":            trial.jsonDiff,
	"auto_levenshtein_distance": trial.editDistance,
	"auto_similarity_match":     trial.similarity,
}

func runSimple(m *sim.Machine, evaluate func(trial) pyjson.Object, body pyjson.Object) (outputs pyjson.Object, ok bool) {
	t := trial{m.Python(nil), body.Object("inputs"), body.Object("settings")}
	if _, given := body.Get("settings").(pyjson.Object); given && t.settings == nil {
		t.settings = pyjson.Object{}
	}
	raised, finished := t.in.Do(func() { outputs = evaluate(t) })
	return outputs, finished && raised == nil
}

func success(passed bool) pyjson.Object { return pyjson.Obj("success", passed) }

// require fails the run. The visitor never learns which exception it was.
func (t trial) require(condition bool) {
	if !condition {
		t.in.Raise(python.TypeError, "unusable input")
	}
}

func (t trial) need(from pyjson.Object, name string) any {
	v, ok := from.Lookup(name)
	t.require(ok)
	return v
}

func (t trial) optional(from pyjson.Object, name string, absent any) any {
	if v, ok := from.Lookup(name); ok {
		return v
	}
	return absent
}

// setting fails if the request had no settings at all.
func (t trial) setting(name string, absent any) any {
	t.require(t.settings != nil)
	return t.optional(t.settings, name, absent)
}

func (t trial) text(v any) string {
	text, ok := v.(string)
	t.require(ok)
	return text
}

func (t trial) number(v any) float64 {
	_, isText := v.(string)
	t.require(!isText)
	return t.in.Float(t.in.Call(python.FloatType, t.value(v)))
}

func (t trial) value(v any) python.Value { return stdlib.FromJSON(t.in, v) }
func (t trial) truth(v any) bool         { return t.in.Truth(t.value(v)) }
func (t trial) equal(a, b any) bool      { return t.in.Equal(t.value(a), t.value(b)) }
func (t trial) prediction() any          { return t.need(t.inputs, "prediction") }
func (t trial) expected() any            { return t.need(t.inputs, "ground_truth") }

func (t trial) exactMatch() pyjson.Object {
	return success(t.equal(t.optional(t.inputs, "prediction", ""), t.optional(t.inputs, "ground_truth", "")))
}

func (t trial) regex() pyjson.Object {
	const ignoreCase = python.Int(2)
	match, ok := stdlib.Regex(t.in, "search", t.value(t.need(t.settings, "regex_pattern")), t.value(t.prediction()), ignoreCase)
	t.require(ok)
	return success(t.equal(t.in.Truth(match), t.need(t.settings, "regex_should_match")))
}

func (t trial) fieldMatch() pyjson.Object {
	field := t.need(t.settings, "json_field")
	document, err := pyjson.Decoder{}.Decode(t.text(t.prediction()))
	return success(err == nil && t.in.Equal(t.in.Item(t.value(document), t.value(field)), t.value(t.expected())))
}

// texts returns the prediction and a setting, in lower case if case is not to count.
func (t trial) texts(setting string) (output, wanted string) {
	output, wanted = t.in.Str(t.value(t.prediction())), t.text(t.setting(setting, ""))
	if t.truth(t.setting("case_sensitive", true)) {
		return output, wanted
	}
	return strings.ToLower(output), strings.ToLower(wanted)
}

func textTest(setting string, test func(output, wanted string) bool) func(trial) pyjson.Object {
	return func(t trial) pyjson.Object { return success(test(t.texts(setting))) }
}

func (t trial) occurrences() (found []bool) {
	output, list := t.texts("substrings")
	for wanted := range strings.SplitSeq(list, ",") {
		t.in.Budget.Step(1 + len(output)/bytesPerStep)
		found = append(found, strings.Contains(output, strings.TrimSpace(wanted)))
	}
	return found
}

func (t trial) containsJSON() pyjson.Object {
	output := t.in.Str(t.value(t.prediction()))
	start, end := strings.IndexByte(output, '{'), strings.LastIndexByte(output, '}')
	if start < 0 || end < start {
		return success(false)
	}
	_, err := pyjson.Decoder{}.Decode(output[start : end+1])
	return success(err == nil)
}

func (t trial) editDistance() pyjson.Object {
	a, b := t.text(t.prediction()), t.text(t.expected())
	// With nothing expected, Agenta returns a bare number that its own reply model refuses.
	t.require(b != "" && t.settings != nil && max(utf8.RuneCountInString(a), utf8.RuneCountInString(b)) <= maxEditLength)
	distance := levenshtein.ComputeDistance(a, b)
	if threshold, ok := t.settings.Lookup("threshold"); ok {
		return success(float64(distance) <= t.number(threshold))
	}
	return pyjson.Obj("score", distance)
}

// similarity is the Jaccard index of the two texts' words.
func (t trial) similarity() pyjson.Object {
	const inBoth = 0b11
	sides := map[string]int{}
	for side, text := range []any{t.prediction(), t.expected()} {
		for word := range strings.FieldsSeq(t.text(text)) {
			sides[word] |= 1 << side
		}
	}
	t.require(len(sides) > 0)
	var shared float64
	for _, in := range sides {
		if in == inBoth {
			shared++
		}
	}
	return success(shared/float64(len(sides)) > t.number(t.need(t.settings, "similarity_threshold")))
}
