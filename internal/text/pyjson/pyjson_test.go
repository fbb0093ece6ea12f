package pyjson

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"antlion/internal/testkit/slow"

	"pgregory.net/rapid"
)

// roundTrip is json.dumps(json.loads(data)), or the error.
func roundTrip(d Decoder, e Encoder, data string) string {
	v, err := d.DecodeBytes([]byte(data))
	var out []byte
	if err == nil {
		out, err = e.Append(nil, v)
	}
	if exception, ok := errors.AsType[*Exception](err); ok {
		return exception.Class
	}
	if err != nil {
		return err.Error()
	}
	return string(out)
}

func TestRoundTrip(t *testing.T) {
	for data, want := range map[string]string{
		`{"b":1,"a":2,"b":[]}`:                    `{"b": [], "a": 2}`,
		`[-0,-0.0,1e15,1e16,1e-4,1e-5,1e999,NaN]`: `[0, -0.0, 1000000000000000.0, 1e+16, 0.0001, 1e-05, Infinity, NaN]`,
		`-9223372036854775809`:                    `-9223372036854775809`,
		"\"é😀\x7f\\ud800\\u0041\\/\\u001f\"":      `"\u00e9\ud83d\ude00\u007f\ud800A/\u001f"`,
		"\xFF\xFE[\x001\x00]\x00":                 `[1]`,
		"[\"é\",\n 01]":                           `Expecting ',' delimiter: line 2 column 3 (char 8)`,
		`[1, ]`:                                   `Expecting value: line 1 column 5 (char 4)`,
		`"a\x"`:                                   `Invalid \escape: line 1 column 3 (char 2)`,
		`1.`:                                      `Extra data: line 1 column 2 (char 1)`,
		strings.Repeat("9", MaxIntDigits+1):       "ValueError",
		strings.Repeat(`[{"a":`, MaxDepth/2) + "[1": "RecursionError",
	} {
		if got := roundTrip(Decoder{}, Encoder{}, data); got != want {
			t.Errorf("%.40q gave %s, want %s", data, got, want)
		}
	}
	got := roundTrip(Decoder{NamesTrailingComma: true}, Encoder{}, `[1, ]`)
	if want := "Illegal trailing comma before end of array: line 1 column 3 (char 2)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompact(t *testing.T) {
	if got, err := Compact(Obj("<é>", []any{1, Raw("2.50"), "\u2028\x7f\n"})); err != nil || string(got) != "{\"<é>\":[1,2.50,\"\u2028\x7f\\n\"]}" {
		t.Errorf("got %s, %v", got, err)
	}
	for _, v := range []any{math.NaN(), "\xED\xA0\x80", "\xFF", struct{}{}} {
		if got, err := Compact(v); err == nil {
			t.Errorf("%q gave %s, want an error", v, got)
		}
	}
}

func TestRepeatedKeysInALargeObject(t *testing.T) {
	var first, second []string
	for i := range 3 * unindexedMembers {
		first, second = append(first, fmt.Sprintf(`"%d": 1`, i)), append(second, fmt.Sprintf(`"%d": 2`, i))
	}
	got := roundTrip(Decoder{}, Encoder{}, "{"+strings.Join(append(first, second...), ",")+"}")
	if want := "{" + strings.Join(second, ", ") + "}"; got != want {
		t.Errorf("got %s", got)
	}
}

// The oracle only parses the documents.
const oracle = `
import json, sys
print(sys.version_info.minor)
for line in sys.stdin:
    try:
        print(json.dumps(json.loads(bytes.fromhex(line))))
    except json.JSONDecodeError as error:
        print(error)
    except ValueError as error:
        print(type(error).__name__)
`

func TestMatchesCPython(t *testing.T) {
	slow.Test(t)
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	pieces := rapid.SampledFrom([]string{
		"[", "]", "{", "}", `{"a":`, `"a"`, `"`, `"`, ",", ":", " ", "\n", `\`, `\u`, `\ud83d`, `\ude00`, `\n`, "00e9", "é", "😀",
		"0", "17", "-", ".", "e", "E+", "null", "true", "NaN", "Infinity", "\x00", "\xFF", "\ufeff", "\xED\xA0\x80",
	})
	documents := rapid.OneOf(
		rapid.Map(rapid.SliceOfN(pieces, 0, 10), func(p []string) string { return strings.Join(p, "") }),
		rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(p []string) string { return `["` + strings.Join(p, "") + `"]` }),
		rapid.Map(rapid.Float64(), func(f float64) string { return strconv.FormatFloat(f, 'e', 17, 64) }),
	)
	var inputs []string
	var stdin strings.Builder
	for seed := range 10000 {
		inputs = append(inputs, documents.Example(seed))
		fmt.Fprintln(&stdin, hex.EncodeToString([]byte(inputs[seed])))
	}
	python := exec.CommandContext(t.Context(), "python3", "-c", oracle)
	python.Stdin = strings.NewReader(stdin.String())
	out, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(out), "\n")
	minor, _ := strconv.Atoi(lines[0])
	if minor > 13 {
		t.Skip("needs Python 3.13 or older")
	}
	for i, data := range inputs {
		if got, want := roundTrip(Decoder{NamesTrailingComma: minor == 13}, Encoder{}, data), lines[i+1]; got != want {
			t.Errorf("%q gave %s, want %s", data, got, want)
		}
	}
}

func BenchmarkRequest(b *testing.B) {
	body := []byte(`{"custom_code": "def apply_guardrail(inputs, request_data, input_type):\n    return allow()\n", "test_input": {"texts": ["hello"]}}`)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		if _, err := (Decoder{}).DecodeBytes(body); err != nil {
			b.Fatal(err)
		}
	}
}
