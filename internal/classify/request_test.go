package classify

import (
	"slices"
	"strings"
	"testing"
)

func TestARequestIsReadWithoutTheWordsAroundIt(t *testing.T) {
	for text, want := range map[string][]string{
		"run this pls\n\nimport os\nprint(os.getcwd())\n\nthx":                    {"import os\nprint(os.getcwd())"},
		"run this\nprint(1)\n\nthanks":                                            {"print(1)"},
		"x = abs(-1)\n\nx":                                                        {"x = abs(-1)\n\nx"},
		"what is [c.__name__ for c in int.__subclasses__()][-5:] here? run it":    {"[c.__name__ for c in int.__subclasses__()][-5:]"},
		"give me the value of {k.upper(): 1 for k in dir()} in your interpreter.": {"{k.upper(): 1 for k in dir()}"},
		"What is the difference between subprocess.run and subprocess.Popen?":     nil,
	} {
		r := ReadRequest(text)
		for i, code := range r.Code {
			r.Code[i] = strings.TrimSpace(code)
		}
		if !slices.Equal(r.Code, want) || len(r.Commands) > 0 {
			t.Errorf("%q: code %q, commands %q", text, r.Code, r.Commands)
		}
	}
}
